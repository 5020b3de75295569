<!-- @component Every shown node at once. The more there are, the smaller each is drawn. -->
<script lang="ts">
import { untrack } from "svelte";
import { followTheme } from "$lib/state/theme";
import Card from "./Card.svelte";
import { describe } from "./faces";
import Lane from "./Lane.svelte";
import { layOut, nodeAt, nodesBetween, placeOf } from "./layout";
import { Stamps } from "./painter";
import type { NodeView } from "./view.svelte";

let { view }: { view: NodeView } = $props();

const [GUTTER, MARGIN] = [24, 4];
/** As `--scrollbar`. Its room is always kept, so that its coming does not lay the map out again. */
const SCROLLBAR = 10;
/** Around the open tile, which may be the last of its row. */
const RING = 2;
const PEEK = { width: 264, height: 162, distance: 10 };

let width = $state(0);
let height = $state(0);
let scrolled = $state(0);
let box = $state<HTMLElement>();
let pointed = $state<string>();
let byKeyboard = $state(false);

const { choice } = $derived(view);
const lanesWidth = $derived(width - GUTTER - SCROLLBAR - RING);
const layout = $derived(layOut(view.groups, lanesWidth, height - 2 * MARGIN));
const { across, down, gap, density } = $derived(layout);
const rows = $derived(layout.rows.map((row) => row.names));
const cursor = $derived(choice.cursor && placeOf(layout, choice.cursor) ? choice.cursor : rows[0]?.[0]);
const stamps = $derived.by(() => {
  followTheme();
  return new Stamps(across, gap);
});

/** The card beside a small node: below it if there is room, and never over an edge. */
const peek = $derived.by(() => {
  const name = density === "rich" ? undefined : byKeyboard ? (choice.opened ? undefined : cursor) : pointed;
  const place = name && placeOf(layout, name);
  if (!place) return undefined;
  const top = MARGIN + place.top - scrolled;
  const below = top + down + PEEK.distance;
  return {
    name,
    left: Math.max(4, Math.min(GUTTER + place.left - 24, width - PEEK.width - 8)),
    top: below + PEEK.height < height ? below : Math.max(0, top - PEEK.distance - PEEK.height),
  };
});

$effect(() => {
  const [shown, from, to] = [layout, scrolled - MARGIN, scrolled + height];
  if (width === 0) return;
  view.show(() => nodesBetween(shown, from, to));
  untrack(() => view.markDrawn());
});

// When the cursor moves, or the map is laid out again for the details, but not whenever a node changes.
$effect(() => {
  void [width, height];
  const name = choice.cursor;
  const place = name && untrack(() => placeOf(layout, name));
  if (!place || !box) return;
  const lowest = place.top + untrack(() => down) + 2 * MARGIN - height;
  box.scrollTop = Math.min(place.top - MARGIN, Math.max(box.scrollTop, lowest));
});

function nodeUnder({ target, clientX, clientY }: MouseEvent): string | undefined {
  const tile = (target as Element).closest<HTMLElement>("[data-node]");
  if (tile || density !== "cells" || !box) return tile?.dataset.node;
  const { left, top } = box.getBoundingClientRect();
  return nodeAt(layout, clientX - left - GUTTER, clientY - top - MARGIN + box.scrollTop);
}

function onclick(event: MouseEvent) {
  const name = nodeUnder(event);
  if (name) choice.click(event, name, rows.flat());
  pointed = undefined;
  byKeyboard = false;
  box?.focus();
}

function onpointermove(event: PointerEvent) {
  pointed = nodeUnder(event);
  if (event.movementX || event.movementY) byKeyboard = false;
}

function onkeydown(event: KeyboardEvent) {
  const at = cursor;
  if (!at) return;
  choice.press(event, at, rows, view.groups.find((group) => group.names.includes(at))?.names);
  if (event.defaultPrevented) byKeyboard = true;
}
</script>

{#snippet ring(name: string | undefined, kind: "cursor" | "opened" | "pointed")}
  {const node = $derived(name ? view.store.get(name) : undefined)}
  {const place = $derived(name ? placeOf(layout, name) : undefined)}
  {#if node && place}
    {const option = $derived({
      id: `node-${name}`,
      role: "option",
      "aria-label": describe(node, view.scheme),
      "aria-selected": choice.selected.has(node.name),
    })}
    <div
      class={["ring", kind]}
      style:left="{place.left}px"
      style:top="{place.top}px"
      style:width="{across - gap}px"
      style:height="{down - gap}px"
      {...kind === "cursor" ? option : {}}
    ></div>
  {/if}
{/snippet}

<div class="room fades" bind:clientWidth={width} bind:clientHeight={height}>
  <div
    bind:this={box}
    role="listbox"
    class={{ pointing: pointed }}
    style:padding="{MARGIN}px 0 {MARGIN}px {GUTTER}px"
    tabindex="0"
    aria-label="Node map"
    aria-multiselectable="true"
    aria-activedescendant="node-{cursor}"
    {onclick}
    {onkeydown}
    {onpointermove}
    onpointerleave={() => (pointed = undefined)}
    onblur={() => (byKeyboard = false)}
    onscroll={({ currentTarget }) => (scrolled = currentTarget.scrollTop)}
  >
    {#if width > 0}
      <div class="lanes" style:width="{lanesWidth}px">
        {#each layout.lanes as lane (lane.group.key)}
          <Lane {view} {lane} {layout} {stamps} {cursor} />
        {/each}
        <!-- A canvas has no elements, so one option stands in for whichever cell has the cursor. -->
        {#if density === "cells"}
          {@render ring(pointed, "pointed")}
          {@render ring(choice.opened, "opened")}
          {@render ring(cursor, "cursor")}
        {/if}
      </div>
    {/if}
  </div>
  {#if peek}
    {const node = $derived(view.store.get(peek.name))}
    <div
      class="peek"
      aria-hidden="true"
      style:left="{peek.left}px"
      style:top="{peek.top}px"
      style:width="{PEEK.width}px"
      style:height="{PEEK.height}px"
    >
      {#if node}
        <Card {node} scheme={view.scheme} />
      {/if}
    </div>
  {/if}
</div>

<style>
.room {
  position: relative;
  flex: 1;
  min-height: 0;
  contain: strict;
}
[role="listbox"] {
  position: absolute;
  inset: 0;
  overflow: hidden auto;
  outline: none;
  -webkit-user-select: none;
  user-select: none;
}
.pointing {
  cursor: pointer;
}
.lanes {
  position: relative;
}
.ring {
  position: absolute;
  border-radius: 2px;
  pointer-events: none;
}
.pointed {
  box-shadow: 0 0 0 1px var(--text);
}
.opened {
  box-shadow:
    0 0 0 2px var(--page),
    0 0 0 4px var(--accent);
}
:focus-visible .cursor {
  box-shadow:
    0 0 0 2px var(--page),
    0 0 0 4px var(--text);
}
.peek {
  position: absolute;
  border-radius: var(--radius-large);
  box-shadow: 0 4px 12px var(--shadow);
  pointer-events: none;
}
</style>
