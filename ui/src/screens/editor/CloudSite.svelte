<!-- @component The pools of one account and region, and the network that they share. -->
<script lang="ts">
import type { Role } from "$lib/api/generated";
import { isDelegated } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Menu from "$lib/components/Menu.svelte";
import Notice from "$lib/components/Notice.svelte";
import Prose from "$lib/components/Prose.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import Status from "$lib/components/Status.svelte";
import { Cloud, ControlPlane, Etcd, Server, Warning } from "$lib/icons";
import { ask } from "$lib/state/tasks.svelte";
import { accounts, accountsForPools, accountsOf, providerTitle } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import CloudPool from "./CloudPool.svelte";
import { countMachines } from "./draft";
import { lastRegion, type Session } from "./session.svelte";
import { addCloudPool, moveSite, regionOption, removePools, type Site, setNetwork } from "./sites";

let { session, site }: { session: Session; site: Site } = $props();

const ADDITIONS = [
  { role: "worker", name: "Workers", icon: Server },
  { role: "control-plane", name: "Control planes", icon: ControlPlane },
  { role: "etcd", name: "etcd members", icon: Etcd },
] as const;

const { profile, offers, backend } = $derived(session);
const usable = $derived(backend.provider ? accountsOf(backend.provider) : accountsForPools());
const account = $derived(accounts.value?.find(({ name }) => name === site.account));
const regions = $derived(offers.regions(site.account));
const catalogue = $derived(offers.catalogue(site));
const problem = $derived(regions.problem ?? catalogue.problem);
const built = $derived(
  isDelegated(backend) ? session.purpose === "update" : site.pools.some((pool) => session.formerOf(pool)),
);
const network = $derived(
  catalogue.value?.networks.find(({ id, name }) => site.network === id || site.network === name),
);

function move(to: Pick<Site, "account" | "region">) {
  if (to.region) lastRegion(to.account).value = to.region;
  moveSite(profile, site, to, catalogue.value?.images.flatMap(({ family }) => family ?? []) ?? []);
}

function add(role: Role) {
  const image = site.pools[0]?.image;
  const pool = addCloudPool(profile, site, role);
  // There an image may decide the release, which all pools must share.
  if (isDelegated(backend)) pool.image = image;
}

async function retry() {
  if (problem) await ask([problem]);
  offers.retry();
}
</script>

<section class="card divided" aria-label="Machines in {site.account}">
  <div class="padded stack">
    <div class="row heading">
      <Cloud class="muted" />
      <h2 class="clip">{account ? providerTitle(account.provider) : "Cloud"}</h2>
      <span class="grow small">
        {#if !problem && !catalogue.value && regions.value?.length !== 0}
          <Status look={{ ...busy(site.region ? "Reading sizes" : "Reading regions"), tone: "plain" }} />
        {/if}
      </span>
      <Menu
        compact
        text="Add a pool"
        items={ADDITIONS.filter(({ role }) => backend.roles.includes(role)).map(({ role, ...item }) => ({
          ...item,
          run: () => add(role),
        }))}
      />
      {#if site.pools.length < profile.pools.length && !built}
        <Button compact kind="quiet" onclick={() => removePools(profile, site.pools)}>Remove</Button>
      {/if}
    </div>
    <div class="fields">
      <SelectField
        label="Account"
        disabled={built}
        value={site.account}
        options={usable.map(({ name }) => ({ value: name, name }))}
        set={(name) => name && move({ account: name })}
      />
      <SelectField
        label="Region"
        disabled={built || !regions.value}
        value={site.region}
        options={regions.value?.map(regionOption) ?? []}
        set={(region) => move({ account: site.account, region })}
      />
      <SelectField
        label="Network"
        none="A new one"
        disabled={built || !catalogue.value}
        value={network?.id ?? site.network}
        options={catalogue.value?.networks.map(({ id, name, subnets }) => ({
          value: id,
          name: [name || id, ...subnets.slice(0, 1).map(({ range }) => range)].join(" · "),
        })) ?? []}
        hint={site.network && !built
          ? `Slipway never ${isDelegated(backend) ? "" : "alters or "}deletes it.`
          : undefined}
        set={(id) => setNetwork(site, id)}
      />
    </div>
    <Failure title="{site.account} could not be read" {problem} {retry} />
    {#if regions.value?.length === 0}
      <Notice tone="warn" icon={Warning}>This account offers no region. Check it under Accounts.</Notice>
    {/if}
    {#if !isDelegated(backend) &&
      countMachines(site, "control-plane") > 1 &&
      catalogue.value?.balancing.kind === "unavailable"}
      <Notice tone="warn" icon={Warning} title="There will be no balancer in front of the control planes">
        <p><Prose text={catalogue.value.balancing.why} /></p>
      </Notice>
    {/if}
  </div>
  {#each site.pools as pool (pool)}
    <CloudPool {session} {pool} />
  {/each}
</section>

<style>
.heading {
  height: 24px;
}
</style>
