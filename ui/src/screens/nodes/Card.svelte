<!-- @component A node in brief: a tile of a small cluster, and what pointing at a node of a large one shows. -->
<script lang="ts">
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { bytes, cores } from "$lib/format";
import { ControlPlane, Server } from "$lib/icons";
import { CORDONED, NODE } from "$lib/status";
import { faceOf, type Scheme } from "./faces";
import Gauges from "./Gauges.svelte";
import Mark from "./Mark.svelte";
import type { MapNode } from "./store.svelte";

/** With `id`, a tile reads the card out after the node's status, so a status that is only an icon stays silent. */
let { id, node, scheme }: { id?: string; node: MapNode; scheme: Scheme } = $props();

const look = $derived(NODE[node.status]);
const unwell = $derived(node.status !== "ready");
const byStatus = $derived(scheme.colouring === "status" || unwell);
const face = $derived(faceOf(node, scheme));
</script>

<div
  {id}
  class="card brief"
  data-tone={byStatus && !(node.cordoned && node.status === "ready") ? look.tone : "plain"}
  style:--tone={byStatus ? undefined : `var(${face.layers.at(-1)?.[1]})`}
>
  <div class="row top">
    {#if !byStatus}
      <Mark {face} --mark="14px" />
    {:else if node.role === "worker"}
      <Server class="muted" />
    {:else}
      <ControlPlane class="muted" />
    {/if}
    <strong class="grow clip" title={node.name}>{node.name}</strong>
    <!-- An unwell node's name needs the room, and the last line has its words. -->
    <div class="row small" aria-hidden={unwell}><Status {look} iconOnly={unwell} /></div>
  </div>
  <div class="body small">
    <div class="row muted">
      <code class="grow clip">{node.address ?? "No address"}</code>
      <code class="clip">{node.version}</code>
    </div>
    <Gauges {node} now={scheme.now} />
    <div class="row">
      {#if node.status === "ready"}
        <span class="grow clip muted">{cores(node.allocatable.cpuMillis)} · {bytes(node.allocatable.memoryBytes)}</span>
      {:else}
        <strong class="grow clip toned" title={node.why}
          >{node.status === "not-ready" && node.why ? `${look.word}: ${node.why}` : (node.why ?? look.word)}</strong
        >
      {/if}
      {#if node.cordoned}
        <div class="row" aria-hidden={unwell}><Status look={CORDONED} iconOnly={unwell} /></div>
      {:else if unwell && node.since}
        <span class="muted"><When at={node.since} /></span>
      {:else if node.role !== "worker"}
        <span class="tag">Control plane</span>
      {/if}
    </div>
  </div>
</div>

<style>
.brief {
  display: flex;
  flex-direction: column;
  height: 100%;
  overflow: hidden;
  border-color: var(--edge);
}
.top {
  padding: 8px 12px;
  background: var(--tint);
}
.body {
  display: flex;
  flex: 1;
  flex-direction: column;
  justify-content: space-between;
  gap: 5px;
  padding: 8px 12px 10px;
}
code {
  font-size: 11.5px;
}
</style>
