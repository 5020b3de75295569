<!-- @component The shown nodes as rows. Only those on the screen are in the page. -->
<!-- biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised. -->
<!-- biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active row. -->
<script lang="ts">
import { untrack } from "svelte";
import { VList, type VListHandle } from "virtua/svelte";
import Meter from "$lib/components/Meter.svelte";
import SortButton from "$lib/components/SortButton.svelte";
import Status from "$lib/components/Status.svelte";
import { percent } from "$lib/format";
import { Check } from "$lib/icons";
import { Order } from "$lib/state/order.svelte";
import { CORDONED, NODE } from "$lib/status";
import { COLUMNS, LARGEST_FIRST, sortedNames } from "./columns";
import { isOld, shareOf } from "./faces";
import type { NodeView } from "./view.svelte";

let { view }: { view: NodeView } = $props();

const ROW_HEIGHT = 36;
const order = new Order("nodes", COLUMNS, "Status", LARGEST_FIRST);
let list = $state<VListHandle>();
let grid = $state<HTMLElement>();
let height = $state(0);
let scrolled = $state(0);

const { choice } = $derived(view);
const names = $derived(sortedNames(view.shown, view.store, order.column, order.sign));
const cursor = $derived(choice.cursor && names.includes(choice.cursor) ? choice.cursor : names[0]);

$effect(() => {
  const visible = names.slice(scrolled / ROW_HEIGHT, (scrolled + height) / ROW_HEIGHT + 1);
  view.show(() => visible);
  untrack(() => view.markDrawn());
});

$effect(() => {
  const name = choice.cursor;
  const index = name ? untrack(() => names.indexOf(name)) : -1;
  if (index >= 0) untrack(() => list?.scrollToIndex(index, { align: "nearest" }));
});

function onclick(event: MouseEvent) {
  const target = event.target as Element;
  const name = target.closest<HTMLElement>("[data-node]")?.dataset.node;
  if (!name) return;
  if (target.closest(".box") && !event.shiftKey) {
    choice.toggle([name]);
    choice.cursor = name;
  } else choice.click(event, name, names);
  grid?.focus();
}

function onkeydown(event: KeyboardEvent) {
  if (!cursor || event.target !== grid) return;
  const rows = names.map((name) => [name]);
  choice.press(event, cursor, rows);
}
</script>

<div
  bind:this={grid}
  bind:clientHeight={height}
  role="grid"
  class="fades"
  tabindex="0"
  aria-label="Node table"
  aria-multiselectable="true"
  aria-rowcount={names.length + 1}
  aria-activedescendant="node-{cursor}"
  {onclick}
  {onkeydown}
>
  <div role="row" class="line head small muted" aria-rowindex="1">
    <span role="columnheader" aria-label="Selected"></span>
    {#each COLUMNS as column}
      <span role="columnheader" class={column} aria-sort={order.of(column)}><SortButton {order} {column} /></span>
    {/each}
  </div>
  <div class="grow rows">
    <!-- Keyed by place: when nodes change places, filling a row anew costs less than making one. -->
    <VList
      bind:this={list}
      data={names}
      style="position: absolute; inset: 0; overflow-y: scroll"
      getKey={(_, index) => index}
      itemSize={ROW_HEIGHT}
      bufferSize={2 * ROW_HEIGHT}
      onscroll={(offset) => (scrolled = offset)}
    >
      {#snippet children(name, index)}
        {const node = $derived(view.store.get(name))}
        {const selected = $derived(choice.selected.has(name))}
        <div
          id="node-{name}"
          role="row"
          class={["line", { cursor: cursor === name, opened: choice.opened === name }]}
          style:height="{ROW_HEIGHT}px"
          data-node={name}
          aria-rowindex={index + 2}
          aria-selected={selected}
        >
          {#if node}
            {const old = $derived(isOld(node, view.scheme.now))}
            <span role="gridcell" class="box"
              ><i
                >{#if selected}
                  <Check />
                {/if}</i
              ></span
            >
            <span role="gridcell" class="clip Name" title={name}><strong>{name}</strong></span>
            <span role="gridcell" class="row Status" title={node.why}>
              <Status look={NODE[node.status]} />
              {#if node.cordoned}
                <Status look={CORDONED} iconOnly={node.status !== "ready"} />
              {/if}
              <span class="clip small muted why">{node.why}</span>
            </span>
            <span role="gridcell" class="clip muted Pool">{node.pool ?? "–"}</span>
            <span role="gridcell" class="clip muted Zone">{node.zone ?? "–"}</span>
            <span role="gridcell" class="clip muted mono Version" title={node.version}>{node.version}</span>
            {#each [
              ["CPU", "cpuMillis"],
              ["Memory", "memoryBytes"],
            ] as const as [column, measure]}
              {const share = $derived(shareOf(node, measure))}
              <span role="gridcell" class={["row", column]} title={old ? "An old measurement" : undefined}>
                <span class={["figures share", { faint: old || share === undefined }]}
                  >{share === undefined ? "–" : percent(share)}</span
                >
                <Meter
                  whole={node.allocatable[measure]}
                  requested={node.requested?.[measure]}
                  used={node.used?.[measure]}
                  {old}
                />
              </span>
            {/each}
            <span role="gridcell" class="figures Pods">{node.requested?.pods ?? "–"}</span>
          {/if}
        </div>
      {/snippet}
    </VList>
  </div>
</div>

<style>
[role="grid"] {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
  outline: none;
  container-type: inline-size;
  -webkit-user-select: none;
  user-select: none;
}
/* WebKit can resolve a percentage of a flex item's height to nothing. */
.rows {
  position: relative;
  min-height: 0;
}
.line {
  display: flex;
  align-items: center;
  gap: 14px;
  padding: 0 4px 0 var(--gutter);
  border-bottom: 1px solid var(--border);
}
.head {
  flex: none;
  height: 32px;
  padding-right: calc(4px + var(--scrollbar));
  font-weight: 520;
}
[data-node] {
  cursor: pointer;
}
[data-node]:hover {
  background: var(--hover);
}
.line[aria-selected="true"] {
  background: color-mix(in srgb, var(--accent-fill) 10%, transparent);
}
.opened {
  box-shadow: inset 3px 0 var(--accent);
}
[role="grid"]:focus-visible .cursor {
  outline: 2px solid var(--text);
  outline-offset: -2px;
}
.line > * {
  flex: none;
  width: 84px;
  min-width: 0;
}
.line > :first-child {
  display: flex;
  align-items: center;
  width: 16px;
  height: 100%;
}
i {
  display: flex;
  align-items: center;
  width: 15px;
  height: 15px;
  border: 1px solid var(--text-faint);
  border-radius: 3px;
  color: var(--on-fill);
}
[aria-selected="true"] i {
  border: 0;
  background: var(--accent-fill);
}
.line > .Name {
  flex: 2 1 60px;
}
.line > .Status {
  flex: 3 1 130px;
  overflow: hidden;
}
.line > :is(.CPU, .Memory) {
  width: 112px;
  padding-right: 10px;
}
.line > :is(.Pods, .Version) {
  width: 58px;
}
.why::first-letter {
  text-transform: uppercase;
}
.share {
  flex: none;
  width: 34px;
  text-align: right;
}
@container (width < 860px) {
  .line > :is(.Pool, .Zone, .Version) {
    display: none;
  }
}
@container (width < 560px) {
  .line > :is(.CPU, .Memory, .Pods) {
    display: none;
  }
}
/* Beside a node's details, which give the reason in full, the names need the room. */
@container (width < 440px) {
  .line > .Status {
    flex: none;
    width: 152px;
  }
  .why {
    display: none;
  }
}
</style>
