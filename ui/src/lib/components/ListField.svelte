<!-- @component A few words typed with commas between. With none, the value is undefined. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import { listOf } from "../format";
import type Field from "./Field.svelte";
import TextField from "./TextField.svelte";

type Props = Omit<ComponentProps<typeof Field>, "children"> & {
  value: string[] | undefined;
  placeholder: string;
  disabled?: boolean;
  set: (value: string[] | undefined) => void;
};
let { value, set, ...field }: Props = $props();
</script>

<TextField
  {...field}
  mono
  value={value?.join(", ") ?? ""}
  onchange={({ currentTarget }) => set(listOf(currentTarget.value))}
/>
