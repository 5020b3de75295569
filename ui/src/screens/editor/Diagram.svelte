<!-- @component The cluster to be, from this computer down to its workers. It follows every edit. -->
<script lang="ts">
import type { Pool, Role } from "$lib/api/generated";
import { can, isDelegated, isMachineless, isManaged, isNested } from "$lib/backends";
import PreviewTag from "$lib/components/PreviewTag.svelte";
import Status from "$lib/components/Status.svelte";
import { bytes, count, some } from "$lib/format";
import { Balancer, Clusters, ControlPlane, Etcd, Laptop, Server, Tunnel } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { countMachines, isOnCloud, loginOf, machinesOf, mostOf, sizeOf, usualNetworkOf } from "./draft";
import Price from "./Price.svelte";
import type { Session } from "./session.svelte";
import { sitesOf } from "./sites";
import { describe } from "./sizes";

let { session }: { session: Session } = $props();

const shownOf = (pool: Pool) => Math.min(sizeOf(pool), isOnCloud(pool) ? 3 : 8);

const { profile, backend } = $derived(session);
const managed = $derived(isManaged(backend));
const machineless = $derived(isMachineless(backend));
const nested = $derived(isNested(backend));
const usual = $derived(usualNetworkOf(backend));
const machines = $derived(machinesOf(profile));
const pools = $derived(
  profile.pools.filter((pool) => mostOf(pool) > 0).toSorted((a, b) => a.role.localeCompare(b.role)),
);
const login = $derived(machines[0] ? loginOf(profile, machines[0]) : profile.ssh);
const sites = $derived(sitesOf(profile));
const balanced = $derived(
  isDelegated(backend)
    ? !managed
    : !profile.api?.address &&
        sites.some(
          (site) =>
            countMachines(site, "control-plane") > 1 &&
            session.offers.catalogue(site).value?.balancing.kind !== "unavailable",
        ),
);
const way = $derived.by(() => {
  if (machineless) return profile.ack?.privateEndpoint ? "API, within the VPC" : "API";
  if (sites.length === 0) return `SSH${login?.user ? ` as ${login.user}` : ""}`;
  const allow = profile.network?.allow;
  return `${can(backend, "ssh") ? "SSH and " : ""}API${allow ? ` from ${some(allow, 1)}` : ""}`;
});
const systems = $derived([
  ...[...session.probes.reports.values()].flatMap(({ system }) => system ?? []),
  ...profile.pools.flatMap((pool) => {
    const size = session.offers.size(pool);
    const added = sizeOf(pool) - (session.formerOf(pool)?.count ?? 0);
    return size && added > 0 ? Array.from({ length: added }, () => size) : [];
  }),
]);
const total = (of: "cores" | "memoryBytes") => systems.reduce((sum, system) => sum + system[of], 0);
</script>

{#snippet glyph(role: Role)}
  {#if role === "worker"}
    <Server class="muted" />
  {:else if role === "etcd"}
    <span class="row toned" data-tone="busy"><Etcd /></span>
  {:else}
    <span class="row toned" data-tone="busy"><ControlPlane /></span>
  {/if}
{/snippet}

<aside aria-label="The cluster to be">
  <div class="drawing" {@attach scrollsByKeyboard}>
    <div class="row">
      <div class="row card stop own"><Laptop class="muted" />This computer</div>
      {#if backend.host}
        <div class="row card stop" title={backend.host}>
          <Clusters class="muted" /><span class={["clip", { faint: !profile.host }]}
            >{profile.host ?? backend.host}</span
          >
        </div>
      {/if}
    </div>
    <div class="wire">
      <span class="clip">{way}</span>
    </div>
    {#if login?.jump && login.jump !== "none"}
      <div class="row card stop"><Tunnel class="muted" /><code class="clip">{login.jump}</code></div>
      <div class="wire"></div>
    {/if}
    {#if balanced}
      <div class="row card stop"><Balancer class="muted" />Balancer</div>
      <div class="wire"></div>
    {/if}
    <div class="card cluster">
      <div class="row">
        <strong class="grow clip">{profile.name || "Unnamed"}</strong>{#if profile.kubernetes || !session.exists}
          <span class="tag">{profile.kubernetes ?? (managed || session.needsImages ? "default" : "stable")}</span>
        {/if}
      </div>
      {#if managed || nested}
        <div class="pool first">
          <h3>Control plane</h3>
          <div class="row node">
            {@render glyph("control-plane")}<span class="small grow clip"
              >{nested
                ? `${count(profile.nested?.replicas ?? 1, "replica")} in the host`
                : `Run by ${backend.title}`}</span
            >
          </div>
        </div>
      {/if}
      {#each pools as pool, index}
        {#if index > 0 || managed}
          <div class="wire short"></div>
        {/if}
        <div class={["pool", { first: index === 0 && !managed }]}>
          <h3 class="row">
            <span class="grow clip"
              >{[pool.name, pool.account, pool.zone ?? (pool.account && pool.region)].filter(Boolean).join(" · ")}</span
            >{#if pool.spot}
              <span class="tag">Spot</span>
            {/if}
            {sizeOf(pool)}
          </h3>
          {#if isOnCloud(pool)}
            {const size = $derived(session.offers.size(pool))}
            {#each { length: shownOf(pool) } as _}
              <div class="row node">
                {@render glyph(pool.role)}
                <code class="grow clip">{pool.size ?? "…"}</code>
                <span class="faint figures amounts">{size ? describe(size) : ""}</span>
              </div>
            {/each}
          {/if}
          {#each machines.filter((machine) => machine.pool === pool).slice(0, shownOf(pool)) as { address, name }}
            <div class="row node">
              {@render glyph(pool.role)}
              <code class="grow clip"
                >{name ?? session.probes.reports.get(address)?.system?.hostname.toLowerCase() ?? address}</code
              >
              {#if !session.members.has(address)}
                <Status look={session.lookOf(address)} iconOnly />
              {/if}
            </div>
          {/each}
          {#if sizeOf(pool) > shownOf(pool)}
            <p class="small faint">and {sizeOf(pool) - shownOf(pool)} more</p>
          {/if}
          {#if (pool.min ?? sizeOf(pool)) < mostOf(pool)}
            <p class="small faint">Scales from {pool.min ?? sizeOf(pool)} to {mostOf(pool)}</p>
          {/if}
        </div>
      {:else}
        {#if machineless}
          <div class="wire short"></div>
          <div class="pool">
            <h3>Pods</h3>
            <div class="row node">
              {@render glyph("worker")}
              <span class="small grow clip"
                >{nested
                  ? `On the nodes of ${profile.host ?? "the host"}`
                  : `Serverless${profile.ack?.region ? ` in ${profile.ack.region}` : ""}`}</span
              >
            </div>
          </div>
        {:else}
          <p class="pool first small faint vacant">Machines appear here as you add them.</p>
        {/if}
      {/each}
      {#if !isDelegated(backend) && countMachines(profile) - countMachines(profile, "etcd") === 1}
        <p class="small muted alone">With no workers, the control plane runs your workloads too.</p>
      {/if}
      <dl class="facts small">
        {#if isDelegated(backend)}
          <dt>Built by</dt>
          <dd>{backend.title} <PreviewTag {backend} /></dd>
        {/if}
        {#if profile.api?.address}
          <dt>API</dt>
          <dd class="mono">{profile.api.address}</dd>
        {/if}
        {#if profile.etcd === "external" || pools.some(({ role }) => role === "etcd")}
          <dt>etcd</dt>
          <dd>External</dd>
        {/if}
        <dt>Pods</dt>
        {#if session.takes("network.pods")}
          <dd class="mono">{profile.network?.pods ?? usual.pods}</dd>
        {:else}
          <dd>{machineless ? usual.pods : "In the machines' network"}</dd>
        {/if}
        <dt>Services</dt>
        <dd class={{ mono: profile.network?.services || !machineless }}>
          {profile.network?.services ?? usual.services}
        </dd>
      </dl>
    </div>
    {#if systems.length > 0}
      <p class="small muted total">
        {session.purpose === "update" ? "Adds " : ""}{count(systems.length, "machine")} ·
        {count(total("cores"), "core")} · {bytes(total("memoryBytes"))}
      </p>
    {/if}
  </div>
  {#if sites.length > 0}
    <Price {session} />
  {/if}
</aside>

<style>
aside {
  display: flex;
  flex-direction: column;
  border-left: 1px solid var(--border);
  background:
    radial-gradient(var(--border) 1px, transparent 1px) 0 0 / 14px 14px,
    var(--sunken);
}
.drawing {
  display: flex;
  flex: 1;
  flex-direction: column;
  align-items: center;
  min-height: 0;
  padding: 20px;
  overflow-y: auto;
}
.drawing > * {
  flex: none;
  max-width: 100%;
}
.stop {
  padding: 6px 12px;
  border-radius: 16px;
  font-weight: 520;
}
.own {
  flex: none;
}
.wire {
  display: flex;
  align-items: center;
  justify-content: center;
  min-width: 2px;
  height: 44px;
  background: linear-gradient(var(--border-strong), var(--border-strong)) center / 2px 100% no-repeat;
}
.wire span {
  padding: 0 6px;
  background: var(--sunken);
  color: var(--text-muted);
  font-size: 11px;
}
.wire:empty {
  height: 16px;
}
.cluster {
  width: 100%;
  padding: 12px;
}
.pool {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 5px;
  padding: 6px 8px 8px;
  border: 1px dashed var(--border-strong);
  border-radius: 8px;
}
.first,
.alone {
  margin-top: 10px;
}
.vacant {
  padding: 32px 16px;
  text-align: center;
}
h3 {
  font-size: 11px;
  font-weight: 520;
}
.node {
  height: 30px;
  padding: 0 8px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--sunken);
}
.amounts {
  font-size: 11px;
}
.facts {
  gap: 2px 8px;
  margin-top: 12px;
}
dd {
  text-align: right;
}
.total {
  margin-top: 10px;
  background: var(--sunken);
}
</style>
