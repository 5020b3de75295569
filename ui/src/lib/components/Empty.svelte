<!-- @component A place with nothing in it yet, and what to do about that. -->
<script lang="ts">
import type { Snippet } from "svelte";
import type { Icon } from "../icons";
import Command from "./Command.svelte";

type Props = { icon: Icon; title: string; text: string; command?: string; compact?: boolean; children?: Snippet };
let { icon: Glyph, title, text, command, compact, children }: Props = $props();
</script>

<div class={["empty", { compact }]}>
  <div class="badge"><Glyph /></div>
  <h2>{title}</h2>
  <p class="muted">{text}</p>
  {#if children}
    <div class="row actions">{@render children()}</div>
  {/if}
  {#if command}
    <div class="actions"><Command {command} /></div>
  {/if}
</div>

<style>
.empty {
  display: flex;
  flex-direction: column;
  align-items: center;
  gap: 4px;
  padding: 11vh 24px 40px;
  text-align: center;
}
.compact {
  padding-block: 28px;
}
.badge {
  display: grid;
  place-items: center;
  width: 44px;
  height: 44px;
  margin-bottom: 10px;
  border: 1px solid var(--border);
  border-radius: 12px;
  background: var(--surface);
  color: var(--text-muted);
}
.badge :global(svg) {
  width: 20px;
  height: 20px;
}
p {
  max-width: 400px;
}
.actions {
  margin-top: 14px;
}
</style>
