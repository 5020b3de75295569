<!-- @component One node of a cluster that is small enough to name each. -->
<script lang="ts">
import { Check } from "$lib/icons";
import { NODE } from "$lib/status";
import Card from "./Card.svelte";
import { describe, faceOf, MEASURES, shareOf } from "./faces";
import { shortName } from "./layout";
import Mark from "./Mark.svelte";
import type { NodeView } from "./view.svelte";

type Props = { view: NodeView; name: string; hasCursor: boolean; compact: boolean };
let { view, name, hasCursor, compact }: Props = $props();

const node = $derived(view.store.get(name));
const selected = $derived(view.choice.selected.has(name));
</script>

{#if node}
  <!-- biome-ignore lint/a11y/useFocusableInteractive: the map keeps the focus, and names its active option. -->
  <div
    id="node-{name}"
    role="option"
    class={["tile", compact ? "row line" : "rich", { cursor: hasCursor, opened: view.choice.opened === name }]}
    data-node={name}
    data-tone={node.status === "ready" ? undefined : NODE[node.status].tone}
    aria-label={describe(node, view.scheme)}
    aria-labelledby={compact ? undefined : `node-${name} card-${name}`}
    aria-selected={selected}
  >
    {#if compact}
      {const measure = $derived(MEASURES[view.scheme.colouring])}
      {const face = $derived(faceOf(node, view.scheme))}
      <Mark {face} --mark="10px" /><span class="clip">{shortName(name)}</span>
      {#if measure}
        <i
          style:width="{Math.round(Math.min(1, shareOf(node, measure) ?? 0) * 100)}%"
          style:background="var({face.loud ? "--text-faint" : face.layers.at(-1)?.[1]})"
        ></i>
      {/if}
    {:else}
      <Card id="card-{name}" {node} scheme={view.scheme} />
      {#if selected}
        <span class="tick"><Check /></span>
      {/if}
    {/if}
  </div>
{/if}

<style>
.tile {
  position: relative;
  min-width: 0;
  border-radius: var(--radius-large);
  cursor: pointer;
}
.rich:hover {
  box-shadow: 0 0 0 1px var(--border-strong);
}
.line {
  gap: 5px;
  padding: 0 2px 0 6px;
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: 5px;
  background: var(--surface);
  color: var(--text-muted);
  font-size: 11px;
  letter-spacing: -0.01em;
}
.line:hover {
  border-color: var(--border-strong);
  color: var(--text);
}
.line[data-tone] {
  border-color: var(--tone);
  background: var(--tint);
  color: var(--text);
}
.line[aria-selected="true"] {
  border-color: var(--accent-fill);
  background: color-mix(in srgb, var(--accent-fill) 18%, var(--surface));
  color: var(--text);
  box-shadow: inset 0 0 0 1px var(--accent-fill);
}
.tile.opened,
.rich[aria-selected="true"] {
  box-shadow: 0 0 0 2px var(--accent);
}
:global([role="listbox"]:focus-visible) .cursor {
  outline: 2px solid var(--text);
  outline-offset: 1px;
}
i {
  position: absolute;
  bottom: 0;
  left: 0;
  height: 3px;
}
.tick {
  position: absolute;
  top: -7px;
  left: -7px;
  display: flex;
  padding: 2px;
  border-radius: 50%;
  background: var(--accent-fill);
  color: var(--on-fill);
}
</style>
