<!-- @component One group of the map: its title, which selects it, and its nodes. -->
<script lang="ts">
import { count, figure } from "$lib/format";
import Cells from "./Cells.svelte";
import { type Lane, type Layout, TITLE_WIDTH } from "./layout";
import type { Stamps } from "./painter";
import Tile from "./Tile.svelte";
import type { NodeView } from "./view.svelte";

type Props = { view: NodeView; lane: Lane; layout: Layout; stamps: Stamps; cursor: string | undefined };
let { view, lane, layout, stamps, cursor }: Props = $props();

const { title, names } = $derived(lane.group);
const { density, columns, across, down, gap, padding } = $derived(layout);
const unwell = $derived.by(() => {
  const nodes = view.store.current;
  return names.filter((name) => nodes.get(name)?.status !== "ready").length;
});
</script>

<!-- biome-ignore lint/a11y/useSemanticElements: a listbox holds groups, not fieldsets. -->
<div class="lane" role="group" aria-label={title} style:height="{lane.height}px" style:padding-top="{padding}px">
  <!-- For the pointer alone: a listbox may hold nothing but groups and options. -->
  <button
    type="button"
    tabindex="-1"
    aria-hidden="true"
    title="Select the nodes of {title}"
    style:width="{TITLE_WIDTH}px"
    onmousedown={(event) => event.preventDefault()}
    onclick={() => view.choice.toggle(names)}
  >
    <strong class="clip">{title}</strong>
    <span class="clip figures muted"
      >{unwell > 0 ? `${figure(unwell)} of ${figure(names.length)} unwell` : count(names.length, "node")}</span
    >
  </button>
  {#if density === "cells"}
    <Cells {view} {names} {columns} size={across} {stamps} />
  {:else}
    <div
      class="tiles"
      style:grid-template-columns="repeat({columns}, {across - gap}px)"
      style:grid-auto-rows="{down - gap}px"
      style:gap="{gap}px"
    >
      {#each names as name (name)}
        <Tile {view} {name} compact={density === "compact"} hasCursor={cursor === name} />
      {/each}
    </div>
  {/if}
</div>

<style>
.lane {
  display: flex;
  align-items: flex-start;
  contain: layout size;
}
.lane:not(:first-child)::before {
  position: absolute;
  top: 0;
  right: 0;
  left: 0;
  height: 1px;
  background: var(--border);
  content: "";
}
button {
  display: grid;
  flex: none;
  grid-template-columns: minmax(0, 1fr);
  height: 30px;
  padding-right: 4px;
  font-size: 11px;
  line-height: 15px;
  letter-spacing: -0.01em;
  contain: strict;
}
strong {
  font-size: 12.5px;
}
button:hover strong {
  color: var(--accent);
}
.tiles {
  display: grid;
}
</style>
