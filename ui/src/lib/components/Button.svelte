<!-- @component A button. With `label` and no children it is an icon alone. -->
<script lang="ts">
import type { HTMLButtonAttributes } from "svelte/elements";
import { type Icon, Spinner } from "../icons";

type Props = HTMLButtonAttributes & {
  icon?: Icon;
  kind?: "primary" | "danger" | "risky" | "quiet";
  compact?: boolean;
  busy?: boolean;
  label?: string;
};
let { icon: Glyph, kind, compact, busy, label, disabled, children, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={["button", kind, { compact, square: !children }]}
  disabled={disabled || busy}
  aria-label={label}
  title={label}
  {...rest}
>
  {#if busy}
    <Spinner class="spin" />
  {:else if Glyph}
    <Glyph />
  {/if}
  {@render children?.()}
</button>
