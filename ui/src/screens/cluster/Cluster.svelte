<!-- @component One cluster: its health in a sentence, then its tabs. -->
<script lang="ts">
import { Tabs } from "bits-ui";
import { desktop } from "$lib/api/client";
import { can, isDelegated, isMachineless, isNested } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Menu from "$lib/components/Menu.svelte";
import Modal from "$lib/components/Modal.svelte";
import PreviewTag from "$lib/components/PreviewTag.svelte";
import Status from "$lib/components/Status.svelte";
import { commandLine, shortened } from "$lib/format";
import { Add, Clusters, Export, Forget, Hibernate, Merge, Nested, Reveal, Trash } from "$lib/icons";
import { type ClusterTab, go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { backendOf, clusterNames, clusters, pulses } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";
import OperationList from "../activity/OperationList.svelte";
import Addons from "../addons/Addons.svelte";
import { actionsFor } from "../care/actions";
import Backups from "../care/Backups.svelte";
import Certificates from "../care/Certificates.svelte";
import ClusterDiagnosis from "../doctor/ClusterDiagnosis.svelte";
import { editCluster } from "../editor/session.svelte";
import Installations from "../installations/Installations.svelte";
import Nodes from "../nodes/Nodes.svelte";
import { NodeView } from "../nodes/view.svelte";
import Capacity from "./Capacity.svelte";
import ClusterSettings from "./ClusterSettings.svelte";
import DeleteDialog from "./DeleteDialog.svelte";
import { forget } from "./forget";
import Health from "./Health.svelte";
import { exportKubeconfig, mergeKubeconfig, warningOf } from "./kubeconfig";
import NewerRelease from "./NewerRelease.svelte";

let { name, tab = "nodes" }: { name: string; tab?: ClusterTab } = $props();

/** What these show comes from the cluster's API. */
const LIVE_TABS: ClusterTab[] = ["nodes", "capacity", "addons", "installations", "diagnosis"];

const cluster = $derived(clusters.value?.find((cluster) => cluster.name === name));
const pulse = $derived(cluster && pulses.get(cluster.id));
const backend = $derived(backendOf(cluster ?? {}));
const version = $derived(pulse?.serverVersion ?? cluster?.kubernetes);
const id = $derived(cluster?.id);
/** By id: a cluster that is made again under the same name has other nodes. */
const view = $derived(id ? new NodeView(name) : undefined);
let deleting = $state(false);
let kubeconfig = $state<string>();

$effect(() => view?.watch());

async function reveal() {
  kubeconfig = await attempt("Could not read the kubeconfig", () => desktop.revealKubeconfig(name));
}
</script>

<Header title={name} parent={{ name: "Clusters", route: { screen: "clusters" } }}>
  {#snippet beside()}
    {#if cluster}
      <Status pill look={clusterLook(cluster, pulse)} />
      {#if version}
        <span class="small muted">Kubernetes {version}</span>
      {/if}
      {#if !backend.creates || isDelegated(backend)}
        <span class="tags"><span class="tag">{backend.title}</span><PreviewTag {backend} /></span>
      {:else if isNested(backend) && cluster.host}
        {const host = $derived(cluster.host)}
        <Button
          compact
          kind="quiet"
          icon={Nested}
          disabled={!clusterNames().includes(host)}
          onclick={() => go({ screen: "cluster", name: host })}
          >Inside {shortened(host, 20)}</Button
        >
      {/if}
      {#if can(backend, "edit") && cluster.kubernetes && cluster.state === "ready"}
        <NewerRelease cluster={name} {backend} version={cluster.kubernetes} />
      {/if}
    {/if}
  {/snippet}
  {#if cluster}
    {#if can(backend, "edit") && !isMachineless(backend)}
      <Button icon={Add} disabled={cluster.operation?.state === "running"} onclick={() => editCluster(name)}
        >Add machines</Button
      >
    {/if}
    <Menu
      text="Kubeconfig"
      items={[
        { name: "Merge into my kubeconfig", icon: Merge, run: () => mergeKubeconfig(name) },
        { name: "Export to a file…", icon: Export, run: () => exportKubeconfig(name) },
        { name: "Show and copy…", icon: Reveal, run: reveal },
      ]}
    />
    <Menu
      label="More actions"
      items={[
        ...actionsFor(cluster),
        can(backend, "destroy")
          ? { name: "Delete…", icon: Trash, risky: true, run: () => (deleting = true) }
          : { name: "Forget…", icon: Forget, risky: true, run: () => forget(name, true) },
      ]}
    />
  {/if}
</Header>

{#if cluster && view}
  <Health {cluster} {pulse} diagnose={tab === "diagnosis" ? undefined : () => (tab = "diagnosis")} />
  <Tabs.Root bind:value={() => tab, (next) => (tab = next as ClusterTab)} style="display: contents">
    <Tabs.List class="tabs">
      <Tabs.Trigger class="tab" value="nodes">Nodes</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="capacity">Capacity</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="addons">Add-ons</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="installations">Installations</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="diagnosis">Diagnosis</Tabs.Trigger>
      {#if can(backend, "certificates")}
        <Tabs.Trigger class="tab" value="certificates">Certificates</Tabs.Trigger>
      {/if}
      {#if can(backend, "backups")}
        <Tabs.Trigger class="tab" value="backups">Backups</Tabs.Trigger>
      {/if}
      <Tabs.Trigger class="tab" value="activity">Activity</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="settings">Settings</Tabs.Trigger>
    </Tabs.List>
    <Tabs.Content value={tab} tabindex={-1} style="display: flex; flex: 1; flex-direction: column; min-height: 0">
      {#if cluster.state === "paused" && LIVE_TABS.includes(tab)}
        <div class="content">
          <Empty
            icon={Hibernate}
            title="Nothing runs"
            text="This comes back when the cluster is woken."
            command={commandLine("slipway", "wake", name)}
          />
        </div>
      {:else if tab === "nodes"}
        <Nodes {cluster} {view} {pulse} />
      {:else if tab === "capacity"}
        <Capacity {pulse} />
      {:else if tab === "addons"}
        <Addons {cluster} {pulse} />
      {:else if tab === "installations"}
        <Installations {cluster} {pulse} />
      {:else if tab === "diagnosis"}
        <ClusterDiagnosis {cluster} />
      {:else if tab === "certificates"}
        <Certificates {cluster} />
      {:else if tab === "backups"}
        <Backups {cluster} />
      {:else if tab === "activity"}
        <OperationList cluster={name} />
      {:else}
        <ClusterSettings {cluster} {reveal} remove={() => (deleting = true)} />
      {/if}
    </Tabs.Content>
  </Tabs.Root>
{:else if clusters.value}
  <Empty
    icon={Clusters}
    title="This cluster is gone"
    text="It was deleted or forgotten. Its operations are still under Activity."
  >
    <Button onclick={() => go({ screen: "clusters" })}>All clusters</Button>
  </Empty>
{/if}

{#if deleting}
  <DeleteDialog {name} close={() => (deleting = false)} />
{/if}
{#if kubeconfig}
  <Modal wide title="Kubeconfig of {name}" text={warningOf(backend)} close={() => (kubeconfig = undefined)}>
    <Code text={kubeconfig} label="the kubeconfig" />
  </Modal>
{/if}
