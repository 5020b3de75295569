<!-- @component Onto which machines a backup goes. Its own lead straight to the plan, and others to the editor. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Profile } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Menu from "$lib/components/Menu.svelte";
import Setting from "$lib/components/Setting.svelte";
import { some } from "$lib/format";
import { File } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { clusterNames, profiles } from "$lib/state/world.svelte";
import { isOnCloud, machinesOf, withoutMachines } from "../editor/draft";
import { type ChosenBackup, restoreOnto } from "../editor/session.svelte";
import RestoreDialog from "./RestoreDialog.svelte";

let { backup }: { backup: ChosenBackup } = $props();

const known = $derived(clusterNames().includes(backup.cluster));
const own = live(async () => (known ? call("cluster_profile", { name: backup.cluster }) : backup.profile));
const bare: Profile = $derived(own.value ? withoutMachines(own.value) : { name: backup.cluster, pools: [] });
let reviewing = $state(false);
</script>

<Failure problem={own.problem} retry={own.refresh} />
{#if own.value !== undefined}
  <section class="card divided">
    <h2 class="padded">Where should it be restored?</h2>
    {#if own.value}
      {const profile = $derived(own.value)}
      <Setting
        name={known ? "On the cluster's machines" : "On the machines that the backup names"}
        text="{some([
          ...machinesOf(profile).map(({ address }) => address),
          ...profile.pools.filter(isOnCloud).map(({ name }) => `the pool ${name}`),
        ])}. Any that do not answer are dropped; the plan says which."
      >
        <div class="row">
          <Button onclick={() => restoreOnto(backup, profile)}>Change them…</Button>
          <Button kind="primary" onclick={() => (reviewing = true)}>Review the plan…</Button>
        </div>
      </Setting>
    {/if}
    <Setting
      name="On other machines"
      text="{own.value
        ? ""
        : "This backup names no machines. "}The cluster keeps its identity, so make sure that its old machines are off."
    >
      <div class="row">
        {#if profiles.value?.length}
          <Menu
            text="From a saved profile"
            items={profiles.value.map(({ profile }) => ({
              name: profile.name,
              icon: File,
              run: () => restoreOnto(backup, profile),
            }))}
          />
        {/if}
        <Button kind={own.value ? undefined : "primary"} onclick={() => restoreOnto(backup, bare)}
          >Choose machines…</Button
        >
      </div>
    </Setting>
  </section>
{/if}

{#if reviewing}
  <RestoreDialog {backup} profile={null} close={() => (reviewing = false)} />
{/if}
