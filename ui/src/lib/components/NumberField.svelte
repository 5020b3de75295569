<!-- @component A whole number that may be left blank, which means `usual`. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import type Field from "./Field.svelte";
import TextField from "./TextField.svelte";

type Props = Omit<ComponentProps<typeof Field>, "children"> & {
  value: number | undefined;
  usual: number | string;
  least?: number;
  disabled?: boolean;
  /** For a screen reader, where the label alone does not say whose number it is. */
  name?: string;
  set: (value: number | undefined) => void;
};
let { value, usual, least = 0, name, set, problem, ...field }: Props = $props();

const MOST = 65535;
let unreadable = $state(false);

function read(input: HTMLInputElement) {
  unreadable = !input.validity.valid;
  if (!unreadable) set(input.value ? input.valueAsNumber : undefined);
}
</script>

<TextField
  {...field}
  type="number"
  aria-label={name}
  min={least}
  max={MOST}
  placeholder={String(usual)}
  value={String(value ?? "")}
  problem={unreadable ? { cause: `Use a whole number from ${least} to ${MOST}.`, remedy: null } : problem}
  onchange={({ currentTarget }) => read(currentTarget)}
/>
