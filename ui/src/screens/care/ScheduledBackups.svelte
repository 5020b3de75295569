<!-- @component The backups that are on the control planes, each of which can be copied to this computer. -->
<script lang="ts">
import { SvelteSet } from "svelte/reactivity";
import { call } from "$lib/api/client";
import type { Cluster, ScheduledBackup } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { bytes, commandLine, moment } from "$lib/format";
import { Export, Retry } from "$lib/icons";
import { note } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { busy } from "$lib/status";
import { chooseTarget } from "./begin.svelte";
import MachineProblems from "./MachineProblems.svelte";
import { Reading } from "./reading.svelte";

let { cluster, scheduled }: { cluster: Cluster; scheduled: boolean } = $props();

const name = $derived(cluster.name);
const reading = new Reading(
  () => cluster,
  () => call("scheduled_backups", { name }),
);
const newest = $derived(reading.value?.backups[0]);
const fetching = new SvelteSet<string>();

async function saveCopy({ file }: ScheduledBackup) {
  const request = { name, file };
  const to = await chooseTarget(file);
  if (!to) return;
  fetching.add(file);
  await attempt("Could not save a copy", async () => {
    await call("fetch_backup", { ...request, to });
    note(`Saved the backup as ${to}.`);
  });
  fetching.delete(file);
}
</script>

<div class="row">
  <div class="grow">
    <h2>On the control planes</h2>
    <p class="small muted">To restore one of these, save a copy of it first.</p>
  </div>
  <Button kind="quiet" icon={Retry} label="Read them again" busy={reading.busy} onclick={reading.refresh} />
</div>
<Failure title="The backups could not be listed" problem={reading.problem} retry={reading.refresh} />
<MachineProblems title="Some backups may be missing" problems={reading.value?.problems ?? []} retry={reading.refresh} />
{#if newest}
  <div class="card">
    <table class="table">
      <thead>
        <tr>
          <th>Taken</th>
          <th>Machine</th>
          <th>Size</th>
          <th><span class="unseen">Actions</span></th>
        </tr>
      </thead>
      <tbody>
        {#each reading.value?.backups ?? [] as backup}
          <tr>
            <td>
              <span class="figures">{moment(backup.takenAt)}</span>
              <span class="muted">· <When at={backup.takenAt} /></span>
              <p class="mono faint wrap">{backup.file}</p>
            </td>
            <td class="mono">{backup.machine}</td>
            <td class="muted figures">{bytes(backup.bytes)}</td>
            <td class="actions">
              <Button compact icon={Export} busy={fetching.has(backup.file)} onclick={() => saveCopy(backup)}
                >Save a copy…</Button
              >
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{:else if reading.value}
  <p class="card muted none">
    {scheduled
      ? "None has been found. The next is made at its scheduled time."
      : "There are none, as no schedule is set."}
  </p>
{:else if reading.busy}
  <div class="card padded stack"><Status look={busy("Reading the control planes")} /><Skeleton /></div>
{/if}
<Command
  command={commandLine(
    "slipway",
    "backups",
    name,
    ...(newest ? ["--fetch", newest.file, "--to", `${name}.backup`] : []),
  )}
/>

<style>
.none {
  padding: 28px 16px;
  text-align: center;
}
</style>
