<!-- @component The stage for the cluster's machines: those that Slipway makes on clouds, and the user's own. -->
<script lang="ts">
import { isDelegated } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Menu from "$lib/components/Menu.svelte";
import Notice from "$lib/components/Notice.svelte";
import { some } from "$lib/format";
import { Add, Cloud, Server, Warning } from "$lib/icons";
import { accountsForPools } from "$lib/state/world.svelte";
import { addAccount, withAccountOf } from "../accounts/opening.svelte";
import BackendChoice from "./BackendChoice.svelte";
import CloudSite from "./CloudSite.svelte";
import { isOnCloud, machinesOf } from "./draft";
import OwnMachines from "./OwnMachines.svelte";
import type { Session } from "./session.svelte";
import { addSite, sitesOf } from "./sites";

let { session }: { session: Session } = $props();

const sites = $derived(sitesOf(session.profile));
let wantsOwn = $state(false);
const hasOwn = $derived(machinesOf(session.profile).length > 0);
const backend = $derived(session.backend);
const showsOwn = $derived(
  hasOwn || (!isDelegated(backend) && (wantsOwn || sites.length === 0 || session.members.size > 0)),
);
const dropped = $derived(
  session.before?.pools
    .filter((former) => isOnCloud(former) && !session.profile.pools.some(({ name }) => name === former.name))
    .map(({ name }) => name) ?? [],
);
const use = (account: string) => addSite(session.profile, account);
</script>

<BackendChoice {session} />
{#if dropped.length > 0}
  <Notice tone="warn" icon={Warning}>Applying drains and deletes every machine of {some(dropped)}.</Notice>
{/if}
{#each sites as site (site.pools[0])}
  <CloudSite {session} {site} />
{/each}
{#if sites.length > 0 && !hasOwn}
  <Failure problem={session.problems.find(({ subject }) => subject === "pools")} />
{/if}
{#if showsOwn}
  <OwnMachines {session} />
{/if}
{#if backend.provider !== null}
  {#if sites.length === 0}
    {const provider = $derived(backend.provider)}
    <div>
      <Button icon={Cloud} onclick={() => withAccountOf(provider, (account) => session.placeOn(account, backend))}
        >Add machines</Button
      >
    </div>
  {/if}
{:else if session.purpose !== "adopt" && session.purpose !== "restore"}
  <div class="row">
    <Menu
      text={sites.length > 0 ? "Add another account or region" : "Add machines on a cloud"}
      align="start"
      items={[
        ...accountsForPools().map(({ name }) => ({ name, icon: Cloud, run: () => use(name) })),
        { name: "Add a cloud account…", icon: Add, run: () => addAccount({ use }) },
      ]}
    />
    {#if !showsOwn}
      <Button icon={Server} onclick={() => (wantsOwn = true)}>Add my own machines</Button>
    {/if}
  </div>
{/if}
