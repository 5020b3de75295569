<!-- @component The clusters that a managed service has in an account, one of which the user imports. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import type { AccountClusters, BackendInfo, ListedCluster } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Prose from "$lib/components/Prose.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import TextField from "$lib/components/TextField.svelte";
import { count } from "$lib/format";
import { Warning } from "$lib/icons";
import { Live } from "$lib/state/live.svelte";
import { note } from "$lib/state/prompts.svelte";
import { go } from "$lib/state/router.svelte";
import { Task } from "$lib/state/tasks.svelte";
import { clusterNames, clusters } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import { NAME_TAKEN } from "../editor/session.svelte";
import { commandOf, suggestName } from "./listed";

let { account, backend, close }: { account: string; backend: BackendInfo; close: () => void } = $props();

const regions = new Live(() => call("regions", { account }));
const listing = new Task();
const importing = new Task();
const id = $props.id();
let region = $state<string>();
let found = $state.raw<AccountClusters>();
let chosen = $state.raw<ListedCluster>();
let name = $state("");

const taken = $derived(!importing.busy && clusterNames().includes(name.trim()));
const isImportable = ({ knownAs, problem, server }: ListedCluster) => !knownAs && !problem && server !== null;

function list(where: string | undefined) {
  region = where;
  found = chosen = importing.problem = undefined;
  void listing.run(
    () => call("account_clusters", { account, region: where ?? null }),
    (result) => {
      found = result;
      // They could not be read before a locked vault was opened.
      if (!regions.value) void regions.refresh();
    },
  );
}

function choose(cluster: ListedCluster) {
  chosen = cluster;
  name = suggestName(cluster, clusterNames());
  importing.problem = undefined;
}

function open(cluster: string) {
  close();
  go({ screen: "cluster", name: cluster });
}

function run() {
  if (!chosen) return;
  const request = { account, region: chosen.region, cluster: chosen.name, name: name.trim() };
  void importing.run(
    async () => {
      const added = await call("import_listed", request);
      await clusters.refresh();
      return added;
    },
    (added) => {
      note(`Imported ${added.name}.`);
      open(added.name);
    },
  );
}

onMount(() => {
  void regions.refresh();
  list(undefined);
  return () => listing.abandon();
});
</script>

<Modal
  wide
  title="Import from {backend.title}"
  text="Slipway signs in with the account {account}, so it needs no kubeconfig. The cluster is not changed."
  {close}
  action={{ name: "Import cluster", run, busy: importing.busy, disabled: !chosen || !name.trim() || taken }}
>
  <SelectField
    label="Region"
    none="All regions"
    value={region}
    options={regions.value?.map((each) => ({ value: each.id, name: each.id })) ?? []}
    set={list}
  />
  {#if found}
    {#if found.failed.length > 0}
      <Notice tone="warn" icon={Warning} title="{count(found.failed.length, "region")} could not be asked">
        <ProblemList problems={found.failed} />
      </Notice>
    {/if}
    {#if found.clusters.length > 0}
      <ul class="card divided" aria-label="Clusters in {account}">
        {#each found.clusters as cluster, index (`${cluster.region}/${cluster.name}`)}
          {const { knownAs, problem } = $derived(cluster)}
          <li class="row">
            <input
              type="radio"
              name={id}
              id="{id}-{index}"
              disabled={!isImportable(cluster)}
              checked={cluster === chosen}
              onchange={() => choose(cluster)}
            >
            <div class="grow">
              <label class="wrap" for="{id}-{index}"><strong>{cluster.name}</strong></label>
              <p class="small muted">
                {[cluster.region, cluster.kubernetes && `Kubernetes ${cluster.kubernetes}`, cluster.status]
                  .filter(Boolean)
                  .join(" · ")}
              </p>
              {#if problem && !knownAs}
                <p class="small toned wrap" data-tone="warn"><Prose text="{problem.cause} {problem.remedy ?? ""}" /></p>
              {/if}
            </div>
            {#if knownAs}
              <span class="tag">In Slipway</span>
              <Button compact onclick={() => open(knownAs)}>Open {knownAs}</Button>
            {:else if !problem && cluster.server === null}
              <span class="tag">No API yet</span>
            {/if}
          </li>
        {/each}
      </ul>
    {:else}
      <Notice title="No cluster was found{region ? ` in ${region}` : ""}" />
    {/if}
  {:else if listing.problem}
    <Failure problem={listing.problem} retry={() => list(region)} />
  {:else}
    <div class="card padded stack"><Status look={busy(`Asking ${region ?? "every region"}`)} /><Skeleton /></div>
  {/if}
  {#if chosen}
    <TextField
      label="Its name in Slipway"
      hint="Lower-case letters, digits and hyphens."
      problem={taken ? NAME_TAKEN : undefined}
      bind:value={name}
    />
  {/if}
  <Failure title="Could not import" problem={importing.problem} />
  <Command command={commandOf(account, chosen, name.trim(), region)} />
</Modal>

<style>
ul {
  max-height: 34vh;
  overflow-y: auto;
}
li {
  gap: 10px;
  padding: 8px 14px;
}
label {
  display: block;
}
</style>
