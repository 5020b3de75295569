<!-- @component Each pool's name and place, and what its nodes carry. -->
<script lang="ts">
import type { Role } from "$lib/api/generated";
import { isManaged } from "$lib/backends";
import Failure from "$lib/components/Failure.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { listOf } from "$lib/format";
import { isOnCloud, problemsAt } from "./draft";
import PoolFiles from "./PoolFiles.svelte";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const profile = $derived(session.profile);
const problemAt = (path: string) => problemsAt(session.problems, path)[0];

const POOLS: Record<Role, string> = { "control-plane": "Control-plane pool", etcd: "etcd pool", worker: "Worker pool" };

function labelsOf(text: string) {
  const pairs = listOf(text)?.map((pair) => pair.split("="));
  return pairs && Object.fromEntries(pairs.map(([key, ...value]) => [key, value.join("=")]));
}
</script>

<section class="card padded stack">
  <div>
    <h2>Pools</h2>
    <p class="small muted">A region and a zone become the topology labels of a pool's nodes.</p>
  </div>
  {#each profile.pools as pool, index}
    {#if index > 0}
      <hr>
    {/if}
    <div class="fields">
      <TextField
        label={POOLS[pool.role]}
        disabled={session.formerOf(pool) !== undefined}
        problem={problemAt(`pools[${index}].name`)}
        bind:value={pool.name}
      />
      {#each [
        ["Region", "region"],
        ["Zone", "zone"],
      ] as const as [label, key]}
        <TextField
          {label}
          placeholder={isOnCloud(pool) ? "Spread out" : "None"}
          disabled={isOnCloud(pool)}
          value={pool[key] ?? ""}
          problem={problemAt(`pools[${index}].${key}`)}
          onchange={({ currentTarget }) => (pool[key] = currentTarget.value.trim() || undefined)}
        />
      {/each}
    </div>
    {#if pool.role === "etcd"}
      <p class="small muted">
        These machines run only etcd. They are no nodes, so they have no labels, taints or pods.
      </p>
      <Failure problem={session.problems.find(({ subject }) => subject === `pools[${index}]`)} />
    {:else}
      <div class="fields">
        <TextField
          label="Labels of {pool.name}"
          mono
          placeholder="disk=ssd"
          value={Object.entries(pool.labels ?? {})
            .map(([key, value]) => `${key}=${value}`)
            .join(", ")}
          problem={problemAt(`pools[${index}].labels`)}
          onchange={({ currentTarget }) => (pool.labels = labelsOf(currentTarget.value))}
        />
        <TextField
          label="Taints of {pool.name}"
          mono
          placeholder="gpu=yes:NoSchedule"
          value={pool.taints?.join(", ") ?? ""}
          problem={problemAt(`pools[${index}].taints`)}
          onchange={({ currentTarget }) => (pool.taints = listOf(currentTarget.value))}
        />
        {#if session.takes("pools.maxPods")}
          <NumberField
            label="Most pods on a node"
            usual={isManaged(session.backend) ? "By its size" : 110}
            value={pool.maxPods}
            problem={problemAt(`pools[${index}].maxPods`)}
            set={(most) => (pool.maxPods = most)}
          />
        {/if}
      </div>
      {#if session.takes("pools.files")}
        <PoolFiles {session} {pool} />
      {/if}
    {/if}
  {/each}
</section>

<style>
hr {
  margin-top: 4px;
  border: 0;
  border-top: 1px solid var(--border);
}
</style>
