<!-- @component What can be done to the selected nodes. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import CopyButton from "$lib/components/CopyButton.svelte";
import { count, figure } from "$lib/format";
import { Close } from "$lib/icons";
import Scheduling from "./Scheduling.svelte";
import type { NodeView } from "./view.svelte";

let { view, drains }: { view: NodeView; drains: boolean } = $props();

const { selected } = $derived(view.choice);
const nodes = $derived.by(() => {
  if (selected.size === 0) return [];
  const { current } = view.store;
  return Array.from(selected, (name) => current.get(name)).filter((node) => node !== undefined);
});
const hidden = $derived.by(() => {
  const names = selected;
  return nodes.length - view.shown.filter(({ name }) => names.has(name)).length;
});
</script>

{#if nodes.length > 0}
  <section class="row" aria-label="Selection">
    <p class="grow clip figures" role="status">
      <strong>{count(nodes.length, "node")} selected</strong>
      {#if hidden > 0}
        <span class="muted">· {figure(hidden)} hidden by the filter</span>
      {/if}
    </p>
    {#if drains}
      <Scheduling cluster={view.cluster} {nodes} />
    {/if}
    <CopyButton label="Copy their names" text={() => nodes.map((node) => node.name).join("\n")} />
    <Button kind="quiet" icon={Close} label="Clear the selection" onclick={() => view.choice.select([])} />
  </section>
{/if}

<style>
/* It makes the toolbar no taller, so that selecting moves no node from under the pointer. */
section {
  flex: none;
  gap: 6px;
  height: 36px;
  margin-block: -4px;
  padding: 0 4px 0 12px;
  border: 1px solid var(--accent);
  border-radius: 8px;
  background: var(--surface);
}
p {
  flex-basis: auto;
  max-width: 26cqw;
  margin-right: 4px;
}
</style>
