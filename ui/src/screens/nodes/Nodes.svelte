<!-- @component A cluster's nodes as a map or a table, with the unwell ones or the open one's details beside them. -->
<script lang="ts">
import type { Cluster, Pulse } from "$lib/api/generated";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Failure from "$lib/components/Failure.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import { Search, Server } from "$lib/icons";
import { backendOf } from "$lib/state/world.svelte";
import Kubectl from "../cluster/Kubectl.svelte";
import Details from "../node/Details.svelte";
import Attention from "./Attention.svelte";
import Legend from "./Legend.svelte";
import NodeMap from "./NodeMap.svelte";
import NodeTable from "./NodeTable.svelte";
import Toolbar from "./Toolbar.svelte";
import type { NodeView } from "./view.svelte";

let { cluster, view, pulse }: { cluster: Cluster; view: NodeView; pulse: Pulse | undefined } = $props();

let left = $state<HTMLElement>();
const { choice } = $derived(view);
const stale = $derived(Boolean(pulse?.problem));

function closeDetails() {
  choice.opened = undefined;
  left?.querySelector<HTMLElement>("[role=listbox], [role=grid]")?.focus();
}

function onEscape({ key, target, defaultPrevented }: KeyboardEvent) {
  const isOthers = (target as Element).closest("input, textarea, select, [role=dialog], [role=menu], [data-dock]");
  if (key !== "Escape" || defaultPrevented || isOthers) return;
  if (choice.selected.size > 0) choice.select([]);
  else if (choice.opened) closeDetails();
}
</script>

<svelte:window onkeydown={onEscape} />

{#if view.problem}
  <div class="content"><Failure title="The nodes cannot be watched" problem={view.problem} /></div>
{:else if !view.store.ordered && !stale}
  <div class="content"><Skeleton /></div>
{:else if view.all.length === 0 && !choice.opened}
  <div class="content">
    <Empty
      icon={Server}
      title={pulse?.health === "absent" || !stale ? "No nodes yet" : "No nodes to show"}
      text="They appear here as soon as the cluster's API lists them."
    />
  </div>
{:else}
  <div class={["nodes", { stale }]}>
    <Toolbar {view} drains={can(backendOf(cluster), "drain")} />
    <div class="split">
      <div class="grow left" bind:this={left}>
        {#if view.shown.length === 0}
          <div class="content">
            <Empty icon={Search} title="No node matches" text="None passes the search, the selector and the statuses.">
              <Button onclick={view.clearFilters}>Clear the filters</Button>
            </Empty>
          </div>
        {:else if view.form.value === "table"}
          <NodeTable {view} />
        {:else}
          <NodeMap {view} />
        {/if}
        <Legend {view} {pulse} />
        {#if backendOf(cluster).creates}
          <Kubectl name={view.cluster} />
        {/if}
      </div>
      {#if choice.opened}
        <!-- A keyed list of one: details that are closing keep their own node while their last calls finish. -->
        {#each [choice.opened] as name (name)}
          <Details {cluster} {name} tile={view.store.get(name)} {stale} close={closeDetails} />
        {/each}
      {:else if view.form.value === "map"}
        <Attention {view} {pulse} />
      {/if}
    </div>
  </div>
{/if}

<style>
.nodes {
  position: relative;
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
.left {
  display: flex;
  flex-direction: column;
}
</style>
