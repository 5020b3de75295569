<!-- @component One line of an installation's settings, with the problem at its path. -->
<script lang="ts">
import { type ComponentProps, untrack } from "svelte";
import TextField from "$lib/components/TextField.svelte";
import type { Faults } from "./faults.svelte";

type Props = Omit<ComponentProps<typeof TextField>, "value"> & { faults: Faults; path: string; value: string };
let { faults, path, value = $bindable(), ...field }: Props = $props();

const problem = untrack(() => faults).claim(
  () => path,
  () => value === "",
);
</script>

<TextField mono {...field} problem={problem()} bind:value={() => value, (text = "") => (value = text.trim())} />
