<!-- @component The cluster to be, from this computer down to its workers. It follows every edit. -->
<script lang="ts">
import Status from "$lib/components/Status.svelte";
import { bytes, count } from "$lib/format";
import { ControlPlane, Etcd, Laptop, Server, Tunnel } from "$lib/icons";
import { DEFAULT_NETWORK, loginOf, machinesOf } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const SHOWN_PER_POOL = 8;

const profile = $derived(session.profile);
const machines = $derived(machinesOf(profile));
const pools = $derived(
  profile.pools.filter(({ hosts }) => hosts.length > 0).toSorted((a, b) => a.role.localeCompare(b.role)),
);
const login = $derived(machines[0] ? loginOf(profile, machines[0]) : profile.ssh);
const systems = $derived([...session.probes.reports.values()].flatMap(({ system }) => system ?? []));
const total = (of: "cores" | "memoryBytes") => systems.reduce((sum, system) => sum + system[of], 0);
</script>

<aside aria-label="The cluster to be">
  <div class="row card stop"><Laptop class="muted" />This computer</div>
  <div class="wire"><span class="clip">SSH{login?.user ? ` as ${login.user}` : ""}</span></div>
  {#if login?.jump && login.jump !== "none"}
    <div class="row card stop"><Tunnel class="muted" /><code class="clip">{login.jump}</code></div>
    <div class="wire"></div>
  {/if}
  <div class="card cluster">
    <div class="row">
      <strong class="grow clip">{profile.name || "Unnamed"}</strong>{#if profile.kubernetes || !session.exists}
        <span class="tag">{profile.kubernetes ?? "stable"}</span>
      {/if}
    </div>
    {#each pools as pool, index}
      {#if index > 0}
        <div class="wire short"></div>
      {/if}
      <div class={["pool", { first: index === 0 }]}>
        <h3 class="row">
          <span class="grow clip">{pool.name}{pool.zone ? ` · ${pool.zone}` : ""}</span>{pool.hosts.length}
        </h3>
        {#each machines.filter((machine) => machine.pool === pool).slice(0, SHOWN_PER_POOL) as { address, name }}
          <div class="row node">
            {#if pool.role === "worker"}
              <Server class="muted" />
            {:else if pool.role === "etcd"}
              <span class="row toned" data-tone="busy"><Etcd /></span>
            {:else}
              <span class="row toned" data-tone="busy"><ControlPlane /></span>
            {/if}
            <code class="grow clip"
              >{name ?? session.probes.reports.get(address)?.system?.hostname.toLowerCase() ?? address}</code
            >
            {#if !session.members.has(address)}
              <Status look={session.lookOf(address)} iconOnly />
            {/if}
          </div>
        {/each}
        {#if pool.hosts.length > SHOWN_PER_POOL}
          <p class="small faint">and {pool.hosts.length - SHOWN_PER_POOL} more</p>
        {/if}
      </div>
    {:else}
      <p class="pool first small faint vacant">Machines appear here as you add them.</p>
    {/each}
    {#if machines.filter(({ pool }) => pool.role !== "etcd").length === 1}
      <p class="small muted alone">With no workers, the control plane runs your workloads too.</p>
    {/if}
    <dl class="facts small">
      {#if profile.api?.address}
        <dt>API</dt>
        <dd class="mono">{profile.api.address}</dd>
      {/if}
      {#if profile.etcd === "external" || pools.some(({ role }) => role === "etcd")}
        <dt>etcd</dt>
        <dd>External</dd>
      {/if}
      <dt>Pods</dt>
      <dd class="mono">{profile.network?.pods ?? DEFAULT_NETWORK.pods}</dd>
      <dt>Services</dt>
      <dd class="mono">{profile.network?.services ?? DEFAULT_NETWORK.services}</dd>
    </dl>
  </div>
  {#if systems.length > 0}
    <p class="small muted total">
      {session.purpose === "update" ? "Adds " : ""}{count(systems.length, "machine")} ·
      {count(total("cores"), "core")} · {bytes(total("memoryBytes"))}
    </p>
  {/if}
</aside>

<style>
aside {
  display: flex;
  flex-direction: column;
  align-items: center;
  padding: 20px;
  overflow-y: auto;
  border-left: 1px solid var(--border);
  background:
    radial-gradient(var(--border) 1px, transparent 1px) 0 0 / 14px 14px,
    var(--sunken);
}
aside > * {
  flex: none;
  max-width: 100%;
}
.stop {
  padding: 6px 12px;
  border-radius: 16px;
  font-weight: 520;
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
