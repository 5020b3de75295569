<!-- @component One of a list. A value that the list lacks, such as one from a profile, stays on offer. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import Field from "./Field.svelte";

type Props = Omit<ComponentProps<typeof Field>, "children"> & {
  value: string | undefined;
  options: { value: string; name: string }[];
  /** What no value means. Without it, one must be chosen. */
  none?: string;
  disabled?: boolean;
  set: (value: string | undefined) => void;
};
let { value, options, none, disabled, set, ...field }: Props = $props();

const offered = $derived(
  !value || options.some((option) => option.value === value) ? options : [{ value, name: value }, ...options],
);
</script>

<Field {...field}>
  {#snippet children(control)}
    <select
      class="input"
      {...control}
      {disabled}
      value={value ?? ""}
      onchange={({ currentTarget }) => set(currentTarget.value || undefined)}
    >
      {#if none || !value}
        <option value="" disabled={!none}>{none ?? ""}</option>
      {/if}
      {#each offered as option}
        <option value={option.value}>{option.name}</option>
      {/each}
    </select>
  {/snippet}
</Field>
