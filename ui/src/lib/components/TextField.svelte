<!-- @component A labelled line of text. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import type { HTMLInputAttributes } from "svelte/elements";
import Field from "./Field.svelte";

type Props = Omit<ComponentProps<typeof Field>, "children"> & HTMLInputAttributes & { value?: string; mono?: boolean };
let { label, hint, problem, value = $bindable(), mono = false, ...rest }: Props = $props();
</script>

<Field {label} {hint} {problem}>
  {#snippet children(control)}
    <input
      class={["input", { mono }]}
      spellcheck="false"
      autocomplete="off"
      autocapitalize="off"
      bind:value
      {...control}
      {...rest}
    >
  {/snippet}
</Field>
