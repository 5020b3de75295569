<!-- @component A state as an icon, a word and a colour. -->
<script lang="ts">
import { Spinner } from "../icons";
import type { Look } from "../status";

let { look, pill = false, iconOnly = false }: { look: Look; pill?: boolean; iconOnly?: boolean } = $props();
</script>

<span class={["status", { pill }]} data-tone={look.tone} title={iconOnly ? look.word : undefined}>
  <look.icon class={look.icon === Spinner ? "spin" : ""} />
  <span class={{ unseen: iconOnly }}>{look.word}</span>
</span>

<style>
.status {
  position: relative;
  display: inline-flex;
  flex: none;
  align-items: center;
  gap: 6px;
  color: var(--tone);
  font-weight: 520;
  vertical-align: top;
  white-space: nowrap;
}
.pill {
  padding: 2px 9px 2px 6px;
  border: 1px solid var(--edge);
  border-radius: 12px;
  background: var(--tint);
  font-size: 12px;
}
</style>
