<!-- @component All that the API says about one node. -->
<script lang="ts">
import type { Node } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { bytes } from "$lib/format";
import { Close } from "$lib/icons";
import { bad, good, NODE } from "$lib/status";
import NodeActions from "./NodeActions.svelte";

let { cluster, node, close }: { cluster: string; node: Node; close: () => void } = $props();

const capacity = $derived({ Cores: node.cores, Memory: bytes(node.memoryBytes), "Most pods": node.maxPods });
const facts = $derived({
  Address: node.address,
  "Pod range": node.podRange,
  Kubelet: node.version,
  Runtime: node.runtime,
  System: `${node.os}, ${node.architecture}`,
  Kernel: node.kernel,
});
</script>

<svelte:window onkeydown={(event) => event.key === "Escape" && !event.defaultPrevented && close()} />

<aside class="stack" aria-label="Details of {node.name}">
  <header class="row">
    <h2 class="clip">{node.name}</h2>
    <span class="grow small"><Status look={NODE[node.status]} /></span>
    <Button kind="quiet" icon={Close} label="Close the details" onclick={close} />
  </header>
  <NodeActions {cluster} node={node.name} />
  <dl class="fields capacity">
    {#each Object.entries(capacity) as [name, value]}
      <div>
        <dt class="small muted">{name}</dt>
        <dd>{value}</dd>
      </div>
    {/each}
  </dl>
  <dl class="facts small">
    {#each Object.entries(facts).filter(([, value]) => value) as [name, value]}
      <dt>{name}</dt>
      <dd>{value}</dd>
    {/each}
    {#if node.createdAt}
      <dt>Joined</dt>
      <dd><When at={node.createdAt} /></dd>
    {/if}
  </dl>
  <section>
    <h3>Conditions</h3>
    {#each node.conditions as { kind, status, healthy, message, since } (kind)}
      <div class="row small" title={message}>
        <Status look={healthy ? good("Fine") : bad("A problem")} iconOnly />
        <span class="grow clip">{kind}: <span class="muted">{status}</span></span>
        {#if since}
          <span class="faint"><When at={since} /></span>
        {/if}
      </div>
      {#if !healthy && message}
        <p class="small muted wrap">{message}</p>
      {/if}
    {/each}
  </section>
  {#if node.taints.length > 0}
    <section>
      <h3>Taints</h3>
      {#each node.taints as taint}
        <code class="wrap">{taint}</code>
      {/each}
    </section>
  {/if}
  <section>
    <h3>Labels</h3>
    {#each Object.entries(node.labels) as [key, value]}
      <code class="wrap"><span class="muted">{key}{value ? "=" : ""}</span>{value}</code>
    {/each}
  </section>
</aside>

<style>
aside {
  flex: none;
  gap: 14px;
  width: 330px;
  padding: 14px 16px 20px;
  overflow-y: auto;
  border-left: 1px solid var(--border);
  background: var(--surface);
}
.capacity {
  gap: 8px;
}
.capacity div {
  padding: 7px 10px;
  border-radius: var(--radius);
  background: var(--sunken);
}
.capacity dd {
  font-size: 15px;
  font-weight: 580;
  white-space: nowrap;
}
.facts {
  gap: 4px 16px;
}
section {
  display: flex;
  flex-direction: column;
  gap: 5px;
  padding-top: 12px;
  border-top: 1px solid var(--border);
}
code {
  font-size: 11px;
}
</style>
