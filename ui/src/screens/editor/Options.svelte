<!-- @component The stage for the name, the release, the address ranges and the pools. Every default works. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import type { Drain, Network } from "$lib/api/generated";
import Failure from "$lib/components/Failure.svelte";
import Field from "$lib/components/Field.svelte";
import Notice from "$lib/components/Notice.svelte";
import TextField from "$lib/components/TextField.svelte";
import { day } from "$lib/format";
import { Warning } from "$lib/icons";
import { Live } from "$lib/state/live.svelte";
import { DEFAULT_NETWORK, patched, problemsAt } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const releases = new Live(() => call("releases"));
onMount(() => void releases.refresh());

const profile = $derived(session.profile);
const built = $derived(session.purpose === "update");
const minorOf = (version: string) => version.replace(/^v/i, "").split(".").slice(0, 2).join(".");
const stable = $derived(releases.value?.[0]);
const chosen = $derived(
  profile.kubernetes
    ? releases.value?.find(({ version }) => minorOf(version) === minorOf(profile.kubernetes ?? ""))
    : stable,
);
const listed = $derived(!profile.kubernetes || releases.value?.some(({ version }) => version === profile.kubernetes));
const upgrading = $derived(built ? "A newer release upgrades the cluster, node by node." : undefined);
const TAKEN = { cause: "A cluster has this name already.", remedy: "Choose another." };

const problemAt = (path: string) => problemsAt(session.problems, path)[0];
const setNetwork = (change: Network) => (profile.network = patched(profile.network, change));
const setDrain = (change: Drain) => (profile.drain = patched(profile.drain, change));

const listOf = (text: string) => text.match(/[^\s,]+/g) ?? undefined;

function labelsOf(text: string) {
  const pairs = listOf(text)?.map((pair) => pair.split("="));
  return pairs && Object.fromEntries(pairs.map(([key, ...value]) => [key, value.join("=")]));
}
</script>

{#snippet network(label: string, key: keyof typeof DEFAULT_NETWORK)}
  <TextField
    {label}
    mono
    disabled={built}
    placeholder={DEFAULT_NETWORK[key]}
    value={profile.network?.[key] ?? ""}
    problem={problemAt(`network.${key}`)}
    onchange={({ currentTarget }) => setNetwork({ [key]: currentTarget.value.trim() })}
  />
{/snippet}

{#snippet whole(label: string, usual: number, value: number | undefined, path: string, set: (value?: number) => void)}
  <TextField
    {label}
    type="number"
    min="0"
    max="65535"
    placeholder={String(usual)}
    value={String(value ?? "")}
    problem={problemAt(path)}
    onchange={({ currentTarget: input }) => set(input.value && input.validity.valid ? input.valueAsNumber : undefined)}
  />
{/snippet}

<section class="card padded stack">
  <h2>Cluster</h2>
  <div class="fields">
    <TextField
      label="Name"
      disabled={built}
      hint="Lower-case letters, digits and hyphens."
      problem={session.nameTaken ? TAKEN : problemAt("name")}
      bind:value={session.profile.name}
    />
    <Field
      label="Kubernetes"
      problem={problemAt("kubernetes")}
      hint={!built && chosen?.endOfLife && !chosen.ended ? `Supported until ${day(chosen.endOfLife)}.` : upgrading}
    >
      {#snippet children(control)}
        <select
          class="input"
          {...control}
          value={profile.kubernetes ?? ""}
          onchange={({ currentTarget }) => (profile.kubernetes = currentTarget.value || undefined)}
        >
          <option value="">{built ? "As it is" : `Stable release${stable ? ` (${stable.version})` : ""}`}</option>
          {#if !listed}
            <option value={profile.kubernetes}>{profile.kubernetes}</option>
          {/if}
          {#each releases.value ?? [] as { version, ended } (version)}
            <option value={version}>{version}{ended ? " (end of life)" : ""}</option>
          {/each}
        </select>
      {/snippet}
    </Field>
  </div>
  {#if !built}
    <Failure title="The list of releases could not be read" problem={releases.problem} retry={releases.refresh} />
    {#if chosen?.ended && chosen.endOfLife}
      <Notice tone="warn" icon={Warning}>
        Kubernetes {minorOf(chosen.version)} reached its end of life on {day(chosen.endOfLife)}, and gets no more
        security fixes.
      </Notice>
    {/if}
  {/if}
  <TextField
    label="Extra packages"
    mono
    placeholder="None"
    hint="Installed on every machine from its own distribution, such as nfs-common."
    value={profile.packages?.join(", ") ?? ""}
    problem={problemAt("packages")}
    onchange={({ currentTarget }) => (profile.packages = listOf(currentTarget.value))}
  />
</section>

<section class="card padded stack">
  <div>
    <h2>Network</h2>
    <p class="small muted">The ranges must not overlap a network that the machines use, and cannot be changed later.</p>
  </div>
  <div class="fields">
    {@render network("Pod range", "pods")}
    {@render network("Service range", "services")}
    {@render network("DNS domain", "domain")}
  </div>
  <TextField
    label="Who may reach the API"
    mono
    placeholder="This computer"
    hint="Ranges such as 203.0.113.0/24. It matters only on machines that run a firewall."
    value={profile.network?.allow?.join(", ") ?? ""}
    problem={problemAt("network.allow")}
    onchange={({ currentTarget }) => setNetwork({ allow: listOf(currentTarget.value) })}
  />
</section>

<section class="card padded stack">
  <div>
    <h2>Pools</h2>
    <p class="small muted">A region and a zone become the topology labels of a pool's nodes.</p>
  </div>
  {#each profile.pools as pool, index}
    <div class="fields">
      <TextField
        label={pool.role === "worker" ? "Worker pool" : "Control-plane pool"}
        problem={problemAt(`pools[${index}].name`)}
        bind:value={pool.name}
      />
      {#each [
        ["Region", "region"],
        ["Zone", "zone"],
      ] as const as [label, key]}
        <TextField
          {label}
          placeholder="None"
          value={pool[key] ?? ""}
          problem={problemAt(`pools[${index}].${key}`)}
          onchange={({ currentTarget }) => (pool[key] = currentTarget.value.trim() || undefined)}
        />
      {/each}
    </div>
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
      {@render whole(
        "Most pods on a node",
        110,
        pool.maxPods,
        `pools[${index}].maxPods`,
        (most) => (pool.maxPods = most),
      )}
    </div>
  {/each}
</section>

{#if built}
  <section class="card padded stack">
    <div>
      <h2>Draining</h2>
      <p class="small muted">
        A node that leaves or is upgraded is emptied first. If its pods do not go in time, it stays in service.
      </p>
    </div>
    <div class="fields">
      {@render whole("Seconds to wait for each node", 300, profile.drain?.timeout, "drain", (timeout) =>
        setDrain({ timeout }),
      )}
      {@render whole(
        "Workers to upgrade at once",
        1,
        profile.upgrade?.batch,
        "upgrade",
        (batch) => (profile.upgrade = patched(profile.upgrade, { batch })),
      )}
    </div>
    <label class="row">
      <input
        type="checkbox"
        checked={profile.drain?.force}
        onchange={({ currentTarget }) => setDrain({ force: currentTarget.checked || undefined })}
      >
      Delete pods despite their disruption budgets, and those that nothing would recreate
    </label>
  </section>
{/if}
