<!-- @component The start of a restore: which backup, what it holds, and onto which machines. -->
<script lang="ts">
import { onMount } from "svelte";
import { call, desktop } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import FileField from "$lib/components/FileField.svelte";
import Header from "$lib/components/Header.svelte";
import Notice from "$lib/components/Notice.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { bytes, moment } from "$lib/format";
import { Warning } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import { clusterNames } from "$lib/state/world.svelte";
import { busy, good } from "$lib/status";
import type { ChosenBackup } from "../editor/session.svelte";
import { restore } from "./begin.svelte";
import RestoreTarget from "./RestoreTarget.svelte";

let { name, from = "" }: { name?: string; from?: string } = $props();

const reading = new Task();
let backup = $state.raw<ChosenBackup>();

function inspect(path: string) {
  from = path;
  backup = undefined;
  if (!path) return;
  void reading.run(
    () => call("inspect_backup", { path }),
    (summary) => (backup = { ...summary, path }),
  );
}

onMount(() => {
  inspect(from);
  return () => reading.abandon();
});
</script>

<Header
  title="Restore from a backup"
  parent={name && clusterNames().includes(name)
    ? { name, route: { screen: "cluster", name, tab: "backups" } }
    : { name: "Clusters", route: { screen: "clusters" } }}
/>

<div class="content">
  <div class="stack narrow">
    <section class="card padded stack">
      <div>
        <h2>Backup</h2>
        <p class="small muted">
          All of the file is read and checked first. No machine is touched until you approve a plan.
        </p>
      </div>
      <FileField
        label="Backup file"
        placeholder="The full path of a .backup file"
        pick={desktop.pickBackup}
        value={from}
        settled={inspect}
      />
      <Failure title="This backup was not opened" problem={reading.problem} retry={() => inspect(from)} />
      {#if backup}
        <Status look={good("The backup is complete and undamaged")} />
        <dl class="facts">
          <dt>Cluster</dt>
          <dd><strong>{backup.cluster}</strong></dd>
          <dt>Taken</dt>
          <dd>
            {moment(backup.takenAt)} <span class="muted">· <When at={backup.takenAt} /></span>
          </dd>
          <dt>Kubernetes</dt>
          <dd>{backup.kubernetes}</dd>
          <dt>Holds</dt>
          <dd>
            A snapshot of etcd ({bytes(backup.bytes)}){backup.profile
              ? ", the cluster's keys and its profile"
              : " and the cluster's keys"}
          </dd>
        </dl>
      {:else if reading.busy}
        <Status look={busy("Checking the backup")} />
      {/if}
    </section>

    {#if backup && name && backup.cluster !== name}
      {const { cluster, path } = $derived(backup)}
      <Notice tone="warn" icon={Warning} title="This is a backup of {cluster}, not of {name}">
        <p>Choose another file, or restore the cluster that it was made from.</p>
        {#snippet actions()}
          <Button compact onclick={() => restore(cluster, path)}>Restore {cluster} instead</Button>
        {/snippet}
      </Notice>
    {:else if backup}
      <RestoreTarget {backup} />
    {/if}
  </div>
</div>
