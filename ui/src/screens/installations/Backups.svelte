<!-- @component The backups of an installation's database, and the way to a restore. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster, Installation, Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Empty from "$lib/components/Empty.svelte";
import Prose from "$lib/components/Prose.svelte";
import Status from "$lib/components/Status.svelte";
import { bytes, moment } from "$lib/format";
import { Backup, Restore } from "$lib/icons";
import { watched } from "$lib/state/watched.svelte";
import FromApi from "../cluster/FromApi.svelte";
import { backupsCommand } from "./command";
import type { Asked } from "./Dialogs.svelte";
import { addressOf, BACKUPS } from "./words";

type Props = {
  cluster: Cluster;
  pulse: Pulse | undefined;
  installation: Installation;
  disabled: boolean;
  ask: (asked: Asked) => void;
};
let { cluster, pulse, installation, disabled, ask }: Props = $props();

const bucket = $derived(installation.settings.backups);
const backups = watched(
  () => cluster,
  () => call("installation_backups", { name: cluster.name, installation: installation.name }),
);
const cannotRestore = $derived(disabled || !installation.hibernating);
</script>

<div class="row">
  {#if bucket}
    <Button compact icon={Backup} {disabled} onclick={() => ask({ kind: "backup", installation })}>Back up now…</Button>
  {:else}
    <Button compact icon={Backup} {disabled} onclick={() => ask({ kind: "set-up-backups", installation })}
      >Choose a bucket…</Button
    >
  {/if}
  <Button compact icon={Restore} disabled={cannotRestore} onclick={() => ask({ kind: "restore", installation })}
    >Restore…</Button
  >
  {#if !installation.hibernating}
    <span class="small faint">To restore, hibernate it first.</span>
  {/if}
</div>
<FromApi from={backups} {pulse} what="backups">
  {#snippet children(all)}
    {#if all.length === 0}
      <Empty
        compact
        icon={Backup}
        title="No backups yet"
        text={bucket ? `They go to ${addressOf(bucket)}.` : "Its database can be backed up to any S3-compatible store."}
      />
    {:else}
      <ul class="card divided" aria-label="Backups">
        {#each all as { id, state, startedAt, version, key, bytes: size, reason } (id)}
          <li>
            <div class="row">
              <strong class="figures">{moment(startedAt)}</strong>
              <span class="row grow small"><Status look={BACKUPS[state]} /></span>
              {#if state === "succeeded"}
                <Button
                  compact
                  disabled={cannotRestore}
                  aria-label="Restore {id}"
                  onclick={() => ask({ kind: "restore", installation, backup: id })}
                  >Restore…</Button
                >
              {/if}
            </div>
            <p class="small muted">Mattermost {version}{size === null ? "" : ` · ${bytes(size)}`}</p>
            <p class="mono faint wrap">{key}</p>
            {#if reason}
              <p class="small toned wrap reason" data-tone="bad"><Prose text={reason} /></p>
            {/if}
          </li>
        {/each}
      </ul>
    {/if}
    <Command command={backupsCommand(cluster.name, installation.name)} />
  {/snippet}
</FromApi>

<style>
li {
  padding: 8px 8px 10px 12px;
}
li .row {
  min-height: 26px;
}
.reason {
  white-space: pre-wrap;
}
</style>
