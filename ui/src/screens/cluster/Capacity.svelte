<!-- @component What the cluster has and how full it is, what it is made of, and where it is reached. -->
<script lang="ts">
import type { NodeGroup, Pulse } from "$lib/api/generated";
import Empty from "$lib/components/Empty.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import { count, figure } from "$lib/format";
import { Gauge } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { good, warn } from "$lib/status";
import Limit from "../node/Limit.svelte";
import Endpoints from "./Endpoints.svelte";
import Fullness from "./Fullness.svelte";

let { pulse }: { pulse: Pulse | undefined } = $props();
</script>

{#snippet groups(title: string, list: NodeGroup[], none: string)}
  <section class="card padded stack" aria-label={title}>
    <h2>{title}</h2>
    <ul>
      {#each list as { name, nodes, ready } (name)}
        <li class="row">
          <span class="grow clip" title={name}>{name}</span>
          <span class="muted figures">{figure(ready)} of {figure(nodes)} ready</span>
          <Status look={ready === nodes ? good("All ready") : warn("Some are not ready")} iconOnly />
        </li>
      {:else}
        <li class="muted">{none}</li>
      {/each}
    </ul>
  </section>
{/snippet}

<div class={["content", { stale: pulse?.problem }]} {@attach scrollsByKeyboard}>
  {#if !pulse}
    <Skeleton />
  {:else if !pulse.capacity}
    <Empty
      icon={Gauge}
      title="Nothing is known yet"
      text="Capacity and endpoints appear once the cluster's API answers."
    />
  {:else}
    {const { schedulable, nodes } = $derived(pulse.capacity)}
    <div class="stack fades page">
      {#each pulse.limits as limit (limit.subject)}
        <Limit {limit} />
      {/each}
      <div class="pair">
        <section class="card padded stack" aria-label="All nodes">
          <div>
            <h2>All nodes</h2>
            <p class="small muted">What {count(nodes, "node")} can give to pods.</p>
          </div>
          <Fullness totals={pulse.capacity} usage={pulse.usage} />
        </section>
        <section class="card padded stack" aria-label="Schedulable nodes">
          <div>
            <h2>Schedulable nodes</h2>
            <p class="small muted">{count(schedulable.nodes, "node")} with no cordon or blocking taint.</p>
          </div>
          <Fullness totals={schedulable} />
        </section>
      </div>
      <Endpoints server={pulse.server} endpoints={pulse.endpoints} />
      <div class="pair">
        {@render groups("Pools", pulse.pools, "No node names a pool.")}
        {@render groups("Kubelet versions", pulse.versions, "No node has reported one.")}
      </div>
    </div>
  {/if}
</div>

<style>
.page {
  max-width: 1100px;
}
.pair {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 12px;
}
li + li {
  margin-top: 6px;
}
</style>
