<!-- @component Something that the user should know, with room for the next action. -->
<script lang="ts">
import type { Snippet } from "svelte";
import { type Icon, Info, Spinner } from "../icons";
import type { Tone } from "../status";

type Props = { tone?: Tone; icon?: Icon; title?: string; children?: Snippet; actions?: Snippet };
let { tone = "plain", icon: Glyph = Info, title, children, actions }: Props = $props();
</script>

<div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
  <span class="icon"><Glyph class={Glyph === Spinner ? "spin" : ""} /></span>
  <div class="grow wrap text">
    {#if title}
      <strong>{title}</strong>
    {/if}
    {@render children?.()}
  </div>
  {#if actions}
    <div class="row actions">{@render actions()}</div>
  {/if}
</div>

<style>
.notice {
  display: flex;
  flex: none;
  align-items: flex-start;
  gap: 10px;
  padding: 10px 12px;
  border: 1px solid var(--edge);
  border-radius: 8px;
  background: var(--tint);
}
.icon {
  display: flex;
  padding-top: 2px;
  color: var(--tone);
}
.text {
  display: flex;
  flex-direction: column;
  gap: 2px;
}
.actions {
  flex: none;
  margin: -3px -3px -3px 0;
}
</style>
