<!-- @component One node on the map. -->
<script lang="ts">
import type { Node } from "$lib/api/generated";
import Status from "$lib/components/Status.svelte";
import { bytes, count } from "$lib/format";
import { ControlPlane, Server } from "$lib/icons";
import { NODE } from "$lib/status";

type Props = {
  node: Node;
  /** In place of the colour of its status. */
  colour?: string;
  stale: boolean;
  compact: boolean;
  tabbable: boolean;
  selected: boolean;
  select: () => void;
};
let { node, colour, stale, compact, tabbable, selected, select }: Props = $props();

const look = $derived(stale ? { ...NODE[node.status], tone: "plain" as const } : NODE[node.status]);
</script>

<button
  type="button"
  class={["card", { stale, compact }]}
  data-node={node.name}
  data-tone={look.tone}
  style:--tone={stale ? undefined : colour}
  aria-pressed={selected}
  tabindex={tabbable ? 0 : -1}
  onclick={select}
>
  <span class="row top">
    <span class="row toned"
      >{#if node.role === "worker"}
        <Server />
      {:else}
        <ControlPlane />
      {/if}</span
    >
    <strong class="grow clip" title={node.name}>{node.name}</strong>
    <span class="small"><Status {look} iconOnly={compact} /></span>
  </span>
  {#if !compact}
    <span class="body small muted">
      <span class="row"
        ><code class="grow clip">{node.address ?? "No address"}</code
        ><code class={{ toned: colour }}>{node.version}</code></span
      >
      <span>{count(node.cores, "core")} · {bytes(node.memoryBytes)} · {node.architecture}</span>
      <span class="tags">
        <span class="tag">{node.role === "worker" ? "Worker" : "Control plane"}</span>
        {#if node.zone}
          <span class="tag">{node.zone}</span>
        {/if}
        {#if node.cordoned}
          <span class="tag">Cordoned</span>
        {/if}
      </span>
    </span>
  {/if}
</button>

<style>
button {
  display: flex;
  flex-direction: column;
  align-items: stretch;
  width: 206px;
  overflow: hidden;
  border-color: var(--edge);
}
button:hover {
  border-color: var(--tone);
}
button[aria-pressed="true"] {
  border-color: var(--accent);
  box-shadow: 0 0 0 1px var(--accent);
}
.stale {
  border-style: dashed;
}
.top {
  padding: 9px 12px;
  background: var(--tint);
}
.compact .top {
  padding-block: 5px;
}
.body {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 3px;
  padding: 10px 12px 12px;
}
.tags {
  margin-top: 5px;
}
</style>
