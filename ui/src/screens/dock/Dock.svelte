<!-- @component Open shells and logs, across the whole width. Those behind stay alive. -->
<script lang="ts">
import { Tabs } from "bits-ui";
import { untrack } from "svelte";
import Button from "$lib/components/Button.svelte";
import { ChevronDown, ChevronUp, Close, Grow, Log, Shrink, Terminal } from "$lib/icons";
import { clusterNames, clusters } from "$lib/state/world.svelte";
import NodeLogs from "../doctor/NodeLogs.svelte";
import NodeShell from "../doctor/NodeShell.svelte";
import { dock, keyOf, type Panel } from "./dock.svelte";
import PodLog from "./PodLog.svelte";

function titleOf(panel: Panel): string {
  return panel.kind === "pod-log" ? panel.pod : `${panel.kind === "shell" ? "Shell on" : "Logs of"} ${panel.node}`;
}

$effect(() => {
  const names = clusterNames();
  untrack(() => dock.keep((panel) => names.includes(panel.cluster)));
});
</script>

<section class={dock.size} aria-label="Shells and logs" data-dock>
  <Tabs.Root bind:value={dock.front} style="display: contents">
    <header class="row">
      <!-- A tab list may hold only tabs, so `order` puts each one's close button beside it. -->
      <div class="row grow entries">
        <Tabs.List style="display: contents">
          {#each dock.panels as panel, index (keyOf(panel))}
            {const Glyph = $derived(panel.kind === "shell" ? Terminal : Log)}
            <Tabs.Trigger
              class="row small"
              style="order: {index}"
              value={keyOf(panel)}
              title="{titleOf(panel)}, in {panel.cluster}"
              onclick={() => dock.open(panel)}
            >
              <Glyph /><span class="clip">{titleOf(panel)}</span><span class="clip faint where">{panel.cluster}</span>
            </Tabs.Trigger>
          {/each}
        </Tabs.List>
        {#each dock.panels as panel, index (keyOf(panel))}
          <Button
            kind="quiet"
            icon={Close}
            label="Close {titleOf(panel)}"
            style="order: {index}; margin-left: -30px"
            onclick={() => dock.keep((other) => other !== panel)}
          />
        {/each}
      </div>
      {#if dock.size === "tall"}
        <Button kind="quiet" icon={Shrink} label="Make it shorter" onclick={() => (dock.size = "half")} />
      {:else}
        <Button kind="quiet" icon={Grow} label="Make it taller" onclick={() => (dock.size = "tall")} />
      {/if}
      <Button
        kind="quiet"
        icon={dock.size === "folded" ? ChevronUp : ChevronDown}
        label={dock.size === "folded" ? "Unfold" : "Fold away"}
        onclick={() => (dock.size = dock.size === "folded" ? "half" : "folded")}
      />
    </header>
    <div class="panels">
      {#each dock.panels as panel (keyOf(panel))}
        {const cluster = $derived(clusters.value?.find(({ name }) => name === panel.cluster))}
        <!-- Hidden, but still laid out: a terminal with no size would reflow its lines. -->
        <div role="tabpanel" aria-label={titleOf(panel)} inert={dock.size === "folded" || dock.front !== keyOf(panel)}>
          {#if panel.kind === "pod-log"}
            <PodLog of={panel} />
          {:else if cluster && panel.kind === "shell"}
            <NodeShell {cluster} node={panel.node} />
          {:else if cluster}
            <NodeLogs {cluster} node={panel.node} />
          {/if}
        </div>
      {/each}
    </div>
  </Tabs.Root>
</section>

<style>
section {
  --height: max(222px, 36vh);
  flex: none;
  overflow: clip;
  border-top: 1px solid var(--border-strong);
  background: var(--canvas);
}
.tall {
  --height: calc(100vh - 230px);
}
.folded {
  height: 37px;
}
header {
  gap: 2px;
  height: 36px;
  padding: 0 12px;
}
.entries {
  gap: 2px;
}
.entries :global([role="tab"]) {
  max-width: 340px;
  height: 28px;
  padding: 0 28px 0 10px;
  border-radius: var(--radius);
  color: var(--text-muted);
}
.entries :global([aria-selected="true"]) {
  background: var(--surface);
  box-shadow: 0 0 0 1px var(--border);
  color: var(--text);
}
.where {
  flex-shrink: 20;
}
.panels {
  position: relative;
  height: var(--height);
}
[role="tabpanel"] {
  position: absolute;
  inset: 0;
  display: flex;
  flex-direction: column;
  border-top: 1px solid var(--border);
  background: var(--page);
}
[inert] {
  visibility: hidden;
}
</style>
