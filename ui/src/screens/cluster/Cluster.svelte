<!-- @component One cluster: its health in a sentence, then its tabs. -->
<script lang="ts">
import { Tabs } from "bits-ui";
import { desktop } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Menu from "$lib/components/Menu.svelte";
import Modal from "$lib/components/Modal.svelte";
import Status from "$lib/components/Status.svelte";
import { Add, Backup, Certificate, Change, Clusters, Export, Forget, Merge, Rebuild, Reveal, Trash } from "$lib/icons";
import { type ClusterTab, go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { clusters, isImported, pulses } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";
import OperationList from "../activity/OperationList.svelte";
import Addons from "../addons/Addons.svelte";
import Backups from "../care/Backups.svelte";
import { backUp, renew, rotate } from "../care/begin.svelte";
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
import { exportKubeconfig, mergeKubeconfig } from "./kubeconfig";
import NewerRelease from "./NewerRelease.svelte";

let { name, tab = "nodes" }: { name: string; tab?: ClusterTab } = $props();

const cluster = $derived(clusters.value?.find((cluster) => cluster.name === name));
const pulse = $derived(cluster && pulses.get(cluster.id));
const imported = $derived(cluster !== undefined && isImported(cluster));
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
      {#if imported}
        <span class="tag">Imported</span>
      {:else if cluster.kubernetes && cluster.state === "ready"}
        <NewerRelease cluster={name} version={cluster.kubernetes} />
      {/if}
    {/if}
  {/snippet}
  {#if cluster}
    {#if !imported}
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
      items={imported
        ? [{ name: "Forget…", icon: Forget, risky: true, run: () => forget(name, true) }]
        : [
            { name: "Edit cluster", icon: Change, run: () => editCluster(name) },
            { name: "Back up now…", icon: Backup, run: () => backUp(name) },
            { name: "Renew certificates…", icon: Certificate, run: () => renew(name) },
            { name: "Rotate machines…", icon: Rebuild, run: () => rotate(name) },
            { name: "Delete…", icon: Trash, risky: true, run: () => (deleting = true) },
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
      {#if !imported}
        <Tabs.Trigger class="tab" value="certificates">Certificates</Tabs.Trigger>
        <Tabs.Trigger class="tab" value="backups">Backups</Tabs.Trigger>
      {/if}
      <Tabs.Trigger class="tab" value="activity">Activity</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="settings">Settings</Tabs.Trigger>
    </Tabs.List>
    <Tabs.Content value={tab} tabindex={-1} style="display: flex; flex: 1; flex-direction: column; min-height: 0">
      {#if tab === "nodes"}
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
        <ClusterSettings {name} {imported} {reveal} remove={() => (deleting = true)} />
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
  <Modal
    wide
    title="Kubeconfig of {name}"
    text={imported
      ? "Whoever has this can do all that its user may."
      : "Whoever has this is an administrator of the cluster."}
    close={() => (kubeconfig = undefined)}
  >
    <Code text={kubeconfig} label="the kubeconfig" />
  </Modal>
{/if}
