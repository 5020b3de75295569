<!-- @component Backing up now or on a schedule, what the schedule has made, and the way to a restore. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import Setting from "$lib/components/Setting.svelte";
import { Backup, Restore, Schedule } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { editCluster } from "../editor/session.svelte";
import { backUp, restore } from "./begin.svelte";
import ScheduleDialog from "./ScheduleDialog.svelte";
import ScheduledBackups from "./ScheduledBackups.svelte";
import { describeSchedule } from "./schedule";

let { cluster }: { cluster: Cluster } = $props();

const name = $derived(cluster.name);
const disabled = $derived(cluster.operation?.state === "running");
const recorded = live(() => call("cluster_profile", { name }));
let scheduling = $state(false);

const turnOff = () => editCluster(name, (profile) => (profile.backups = undefined), "review");
</script>

<Loaded from={recorded}>
  {#snippet children(profile)}
    <div class="content">
      <div class="stack narrow">
        <section class="card divided">
          <Setting
            name="Back up to this computer"
            text="One encrypted file with etcd and the cluster's keys, which opens anywhere with its passphrase. What is stored in volumes is not in it."
          >
            <Button kind="primary" icon={Backup} {disabled} onclick={() => backUp(name)}>Back up now…</Button>
          </Setting>
          <Setting
            name="Schedule"
            text={profile.backups
              ? describeSchedule(profile.backups)
              : "Off. The control planes can back up by themselves, with Slipway closed."}
          >
            <div class="row">
              {#if profile.backups}
                <Button {disabled} onclick={turnOff}>Turn off…</Button>
              {/if}
              <Button icon={Schedule} {disabled} onclick={() => (scheduling = true)}
                >{profile.backups ? "Change…" : "Set a schedule…"}</Button
              >
            </div>
          </Setting>
          <Setting
            name="Restore"
            text="Takes the cluster back to a backup, on these machines or others, even with its API down."
          >
            <Button icon={Restore} {disabled} onclick={() => restore(name)}>Restore…</Button>
          </Setting>
        </section>
        <ScheduledBackups {cluster} scheduled={profile.backups !== undefined} />
      </div>
    </div>
    {#if scheduling}
      <ScheduleDialog {profile} close={() => (scheduling = false)} />
    {/if}
  {/snippet}
</Loaded>
