<!-- @component One node, live: why it is unwell, what can be done, and all that the API says about it. -->
<script lang="ts">
import { Tabs } from "bits-ui";
import { onMount } from "svelte";
import { subscribe } from "$lib/api/client";
import type { Cluster, NodeDetails, Problem, Tile } from "$lib/api/generated";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import CopyButton from "$lib/components/CopyButton.svelte";
import Empty from "$lib/components/Empty.svelte";
import Failure from "$lib/components/Failure.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import { Close, Log, Server, Terminal } from "$lib/icons";
import { remembered } from "$lib/state/remembered.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { CORDONED, NODE } from "$lib/status";
import { dock } from "../dock/dock.svelte";
import NodeDiagnosis from "../doctor/NodeDiagnosis.svelte";
import Scheduling from "../nodes/Scheduling.svelte";
import Conditions from "./Conditions.svelte";
import Events from "./Events.svelte";
import Facts from "./Facts.svelte";
import NodeActions from "./NodeActions.svelte";
import Pods from "./Pods.svelte";
import Usage from "./Usage.svelte";

/** With no `tile`, the node has left the cluster. */
type Props = { cluster: Cluster; name: string; tile?: Tile; stale: boolean; close: () => void };
let { cluster: record, name, tile, stale, close }: Props = $props();

/** A node that the arrow keys only pass over is asked nothing. */
const SETTLE = 120;
const tab = remembered<string>("node.tab", "usage");
let details = $state.raw<NodeDetails>();
let problem = $state.raw<Problem>();

const cluster = $derived(record.name);
const backend = $derived(backendOf(record));
const limitOn = (subject: string) => details?.limits.find((limit) => limit.subject === subject);
const unhealthy = $derived(details?.pods?.filter((pod) => !pod.healthy).length ?? 0);

onMount(() => {
  let stop = () => {};
  const timer = setTimeout(() => {
    stop = subscribe(
      "watch_node",
      { name: cluster, node: name },
      (heard) => (details = heard),
      (heard) => (problem = heard),
    );
  }, SETTLE);
  return () => {
    clearTimeout(timer);
    stop();
  };
});
</script>

<aside aria-label="Details of {name}">
  <header class="row">
    <h2 class="clip" title={name}>{name}</h2>
    <span class="row grow small fades standing">
      {#if tile}
        <Status look={NODE[tile.status]} />
        {#if tile.cordoned}
          <Status look={CORDONED} />
        {/if}
      {/if}
    </span>
    <CopyButton text={name} label="Copy the name" />
    <Button kind="quiet" icon={Close} label="Close the details" onclick={close} />
  </header>
  {#if !tile}
    <Empty icon={Server} title="This node is gone" text="It was deleted from the cluster while it was open here." />
  {:else}
    <div class="scrolls">
      <div class="stack top">
        <NodeDiagnosis cluster={record} node={name} status={tile.status} {stale} />
        <div class="row actions">
          {#if can(backend, "drain")}
            <Scheduling {cluster} nodes={[tile]} />
          {/if}
          {#if can(backend, "ssh")}
            <Button compact icon={Terminal} onclick={() => dock.open({ kind: "shell", cluster, node: name })}
              >Shell</Button
            >
            <Button compact icon={Log} onclick={() => dock.open({ kind: "node-log", cluster, node: name })}
              >Logs</Button
            >
          {/if}
          {#if can(backend, "edit")}
            <NodeActions {cluster} {backend} node={name} pool={tile.pool} />
          {/if}
        </div>
      </div>
      <Tabs.Root bind:value={tab.value}>
        <Tabs.List class="tabs" aria-label="About the node">
          <Tabs.Trigger class="tab" value="usage">Usage</Tabs.Trigger>
          <Tabs.Trigger class="tab" value="conditions">Conditions</Tabs.Trigger>
          <Tabs.Trigger class="tab" value="pods" aria-label="Pods"
            >Pods
            {#if unhealthy > 0}
              <span class="small toned" data-tone="warn">({unhealthy} unwell)</span>
            {/if}</Tabs.Trigger
          >
          <Tabs.Trigger class="tab" value="events">Events</Tabs.Trigger>
          <Tabs.Trigger class="tab" value="about">About</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value={tab.value} tabindex={-1}>
          <div class="stack body fades">
            {#if problem}
              <Failure {problem} />
            {:else if !details?.node}
              <Skeleton />
            {:else if tab.value === "conditions"}
              <Conditions conditions={details.node.conditions} history={details.history} />
            {:else if tab.value === "pods"}
              <Pods {cluster} pods={details.pods} limit={limitOn("pods")} />
            {:else if tab.value === "events"}
              <Events events={details.events} limit={limitOn("events")} />
            {:else if tab.value === "about"}
              <Facts node={details.node} />
            {:else}
              <Usage {details} node={details.node} limits={[limitOn("usage"), limitOn("pods")]} />
            {/if}
          </div>
        </Tabs.Content>
      </Tabs.Root>
    </div>
  {/if}
</aside>

<style>
aside {
  --gutter: 16px;
  display: flex;
  flex: none;
  flex-direction: column;
  width: 440px;
  border-left: 1px solid var(--border);
  background: var(--surface);
  contain: strict;
}
header {
  flex: none;
  gap: 0;
  padding: 10px 10px 6px var(--gutter);
}
.standing {
  min-width: max-content;
  margin: 0 10px;
}
.scrolls {
  overflow-y: auto;
}
.top {
  gap: 10px;
  padding: 3px var(--gutter) 4px;
}
.actions {
  flex-wrap: wrap;
  gap: 6px;
}
.body {
  padding: 12px var(--gutter) 16px;
}
@media (width < 1100px) {
  aside {
    width: 400px;
  }
}
</style>
