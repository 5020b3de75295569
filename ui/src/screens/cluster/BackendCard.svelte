<!-- @component What built the cluster, the errands that come with that, and why some actions are not on offer. -->
<script lang="ts">
import type { Ability, BackendInfo, Cluster } from "$lib/api/generated";
import { can, isNested } from "$lib/backends";
import BackendHeading from "$lib/components/BackendHeading.svelte";
import Button from "$lib/components/Button.svelte";
import Prose from "$lib/components/Prose.svelte";
import Setting from "$lib/components/Setting.svelte";
import { Clusters, Retry, Unlock } from "$lib/icons";
import { go } from "$lib/state/router.svelte";
import { clusterNames } from "$lib/state/world.svelte";
import { refresh, unlock } from "../care/begin.svelte";
import TenancySettings from "../tenants/TenancySettings.svelte";

let { cluster, backend }: { cluster: Cluster; backend: BackendInfo } = $props();

/** Those that someone might look for. Nobody misses a tunnel or a lock. */
const MISSED: Partial<Record<Ability, string>> = {
  edit: "Editing",
  rotate: "Rotating",
  "replace-node": "Replacing one node",
  certificates: "Certificates",
  backups: "Backups",
  ssh: "Shells and repairs",
  drain: "Cordoning and draining",
};

const missing = $derived(backend.cannot.filter(({ ability }) => MISSED[ability]));
const disabled = $derived(cluster.operation?.state === "running");
</script>

<section class="card divided" aria-label="Backend">
  <div class="padded"><BackendHeading {backend} /></div>
  {#if backend.host && cluster.host}
    {const host = $derived(cluster.host)}
    {const known = $derived(clusterNames().includes(host))}
    <Setting
      name={backend.host}
      text={known
        ? "Every change to this cluster goes through it."
        : "Slipway no longer knows it. Import it under this name to change or delete this cluster."}
    >
      <Button icon={Clusters} disabled={!known} onclick={() => go({ screen: "cluster", name: host })}>{host}</Button>
    </Setting>
  {/if}
  {#if isNested(backend)}
    <TenancySettings {cluster} />
  {/if}
  {#if can(backend, "refresh")}
    <Setting
      name="Refresh the profile"
      text="Records the release and the pools as they are now, if something else has changed them."
    >
      <Button icon={Retry} {disabled} onclick={() => refresh(cluster.name)}>Refresh…</Button>
    </Setting>
  {/if}
  {#if can(backend, "unlock")}
    <Setting name="Unlock the state" text="A crash can leave the state locked. The plan names the lock's holder first.">
      <Button icon={Unlock} {disabled} onclick={() => unlock(cluster.name)}>Unlock…</Button>
    </Setting>
  {/if}
  {#if missing.length > 0}
    <div class="padded stack">
      <h3>Not on offer {isNested(backend) ? "inside a cluster" : `with ${backend.title}`}</h3>
      <dl class="facts small">
        {#each missing as { ability, why, remedy } (ability)}
          <dt>{MISSED[ability]}</dt>
          <dd>
            <Prose text={why} /> <span class="muted"><Prose text={remedy} /></span>
          </dd>
        {/each}
      </dl>
    </div>
  {/if}
</section>
