<!-- @component The stage for the name, the release, the address ranges and all else. Every default works. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Network, NetworkPlugin } from "$lib/api/generated";
import { isDelegated, isMachineless, isManaged, isSpecial } from "$lib/backends";
import Failure from "$lib/components/Failure.svelte";
import Field from "$lib/components/Field.svelte";
import Notice from "$lib/components/Notice.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { day, listOf } from "$lib/format";
import { Warning } from "$lib/icons";
import { Live } from "$lib/state/live.svelte";
import { Catalogue } from "../addons/catalogue.svelte";
import AckOptions from "./AckOptions.svelte";
import AddonOptions from "./AddonOptions.svelte";
import BackendChoice from "./BackendChoice.svelte";
import CareOptions from "./CareOptions.svelte";
import CloudOptions from "./CloudOptions.svelte";
import ClusterApiOptions from "./ClusterApiOptions.svelte";
import ControlPlaneOptions from "./ControlPlaneOptions.svelte";
import { type DEFAULT_NETWORK, isOnCloud, patched, usualNetworkOf } from "./draft";
import EksOptions from "./EksOptions.svelte";
import KopsOptions from "./KopsOptions.svelte";
import NestedOptions from "./NestedOptions.svelte";
import PoolOptions from "./PoolOptions.svelte";
import SourceOptions from "./SourceOptions.svelte";
import { NAME_TAKEN, type Session } from "./session.svelte";
import { placeOf } from "./sites";

let { session }: { session: Session } = $props();

const { profile, backend, takes, problemAt } = $derived(session);

const machineless = $derived(isMachineless(backend));
const releases = new Live(async () =>
  takes("ack") && !profile.ack?.region ? [] : call("releases_for", { profile: session.snapshot() }),
);
const releasesOf = $derived(
  `${backend.kind} ${placeOf(profile.ack ?? profile.pools[0] ?? {})} ${profile.sources?.bundle}`,
);
/** The cloud goes on supporting a release past its end of life, at a price. */
const extendsSupport = $derived(isManaged(backend) && !machineless);
$effect(() => {
  void releasesOf;
  void untrack(releases.refresh);
});

const built = $derived(session.purpose === "update");
const onCloud = $derived(profile.pools.some(isOnCloud));
const restoring = $derived(session.purpose === "restore");
const minorOf = (version: string) => version.replace(/^v/i, "").split(".").slice(0, 2).join(".");
/** What a profile that names no release gets, where that need not be the newest. */
const implied = $derived(
  isManaged(backend) ? `${backend.title}'s default` : session.needsImages ? "That of the image" : undefined,
);
const stable = $derived(implied ? undefined : releases.value?.[0]);
const unnamed = $derived(implied ?? `Stable release${stable ? ` (${stable.version})` : ""}`);
const chosen = $derived(
  profile.kubernetes
    ? releases.value?.find(({ version }) => minorOf(version) === minorOf(profile.kubernetes ?? ""))
    : stable,
);
const listed = $derived(!profile.kubernetes || releases.value?.some(({ version }) => version === profile.kubernetes));
const upgrading = $derived(
  built
    ? `A newer release upgrades the cluster, ${isSpecial(backend) ? "one minor at a time" : "node by node"}.`
    : undefined,
);

const catalogue = new Catalogue(() => ({ profile, kubernetes: profile.kubernetes ?? stable?.version }));
const ROUTED = {
  name: "routed",
  title: "Routed (built in)",
  purpose: "A route to each node's pods: direct where that works, and otherwise over VXLAN.",
};
const networks = $derived(
  [ROUTED, ...catalogue.offers.filter(({ category, retired }) => category === "network" && !retired)].filter(
    ({ name }) => backend.plugins.some((plugin) => plugin === name),
  ),
);
/** Undefined if that depends on the machines. */
const usualNetwork = $derived(
  isDelegated(backend) ? networks.find(({ name }) => name === backend.plugins[0]) : undefined,
);

const setNetwork = (change: Network) => (profile.network = patched(profile.network, change));
</script>

{#snippet network(label: string, key: keyof typeof DEFAULT_NETWORK)}
  {#if takes(`network.${key}`)}
    <TextField
      {label}
      mono
      disabled={built}
      placeholder={usualNetworkOf(backend)[key]}
      value={profile.network?.[key] ?? ""}
      problem={problemAt(`network.${key}`)}
      onchange={({ currentTarget }) => setNetwork({ [key]: currentTarget.value.trim() })}
    />
  {/if}
{/snippet}

{#if machineless}
  <BackendChoice {session} />
{/if}

<section class="card padded stack">
  <h2>Cluster</h2>
  <div class="fields">
    <TextField
      label="Name"
      disabled={built || restoring}
      hint="Lower-case letters, digits and hyphens."
      problem={session.nameTaken ? NAME_TAKEN : problemAt("name")}
      bind:value={session.profile.name}
      onchange={() => session.probes.again((report) => report.problems.length > 0)}
    />
    <Field
      label="Kubernetes"
      problem={problemAt("kubernetes")}
      hint={!session.exists && chosen?.endOfLife && !chosen.ended
        ? `Supported until ${day(chosen.endOfLife)}.`
        : upgrading}
    >
      {#snippet children(control)}
        <select
          class="input"
          {...control}
          disabled={restoring}
          value={profile.kubernetes ?? ""}
          onchange={({ currentTarget }) => (profile.kubernetes = currentTarget.value || undefined)}
        >
          <option value="">
            {session.exists ? "As it is" : unnamed}
          </option>
          {#if !listed}
            <option value={profile.kubernetes}>{profile.kubernetes}</option>
          {/if}
          {#each releases.value ?? [] as { version, ended } (version)}
            <option value={version}>
              {version}{ended ? ` (${extendsSupport ? "extended support" : "end of life"})` : ""}
            </option>
          {/each}
        </select>
      {/snippet}
    </Field>
  </div>
  {#if !session.exists}
    <Failure title="The list of releases could not be read" problem={releases.problem} retry={releases.refresh} />
    {#if chosen?.ended && chosen.endOfLife}
      <Notice tone="warn" icon={Warning}>
        {#if extendsSupport}
          Standard support for Kubernetes {minorOf(chosen.version)} ended on {day(chosen.endOfLife)}. Extended support
          costs more.
        {:else}
          Kubernetes {minorOf(chosen.version)} reached its end of life on {day(chosen.endOfLife)}, and gets no more
          security fixes.
        {/if}
      </Notice>
    {/if}
  {/if}
  {#if takes("packages")}
    <TextField
      label="Extra packages"
      mono
      placeholder="None"
      hint="Installed on every machine from its own distribution, such as nfs-common."
      value={profile.packages?.join(", ") ?? ""}
      problem={problemAt("packages")}
      onchange={({ currentTarget }) => (profile.packages = listOf(currentTarget.value))}
    />
  {/if}
</section>

{#if onCloud}
  <CloudOptions {session} />
{/if}

{#if takes("eks")}
  <EksOptions {session} />
{/if}
{#if takes("kops")}
  <KopsOptions {session} />
{/if}
{#if takes("clusterApi")}
  <ClusterApiOptions {session} />
{/if}
{#if takes("nested")}
  <NestedOptions {session} />
{/if}
{#if takes("ack")}
  <AckOptions {session} />
{/if}

<section class="card padded stack">
  <div>
    <h2>Network</h2>
    <p class="small muted">
      {session.exists
        ? "These must be what the cluster was created with."
        : `None of these can be changed later.${machineless ? "" : " The ranges must not overlap a network that the machines use."}`}
    </p>
  </div>
  {#if takes("network.plugin")}
    <SelectField
      label="Pod network"
      disabled={built}
      none={session.exists ? "As it is" : usualNetwork ? `Automatic (${usualNetwork.title})` : "Automatic"}
      options={networks.map(({ name, title }) => ({ value: name, name: title }))}
      hint={networks.find(({ name }) => name === profile.network?.plugin)?.purpose ??
        (session.exists || isDelegated(backend)
          ? undefined
          : "Slipway picks one that works where the machines are. The plan says which.")}
      problem={problemAt("network.plugin")}
      value={profile.network?.plugin}
      set={(plugin) => setNetwork({ plugin: plugin as NetworkPlugin | undefined })}
    />
  {/if}
  <div class="fields">
    {@render network("Pod range", "pods")}
    {@render network("Service range", "services")}
    {@render network("DNS domain", "domain")}
  </div>
  {#if !takes("network.pods") && !machineless}
    <p class="small faint">Pods take their addresses from the machines' network.</p>
  {/if}
  {#if !onCloud && takes("network.allow")}
    <TextField
      label="Who may reach the API"
      mono
      placeholder="This computer"
      hint="Ranges such as 203.0.113.0/24.{machineless ? "" : " It matters only on machines that run a firewall."}"
      value={profile.network?.allow?.join(", ") ?? ""}
      problem={problemAt("network.allow")}
      onchange={({ currentTarget }) => setNetwork({ allow: listOf(currentTarget.value) })}
    />
  {/if}
</section>

{#if takes("sources")}
  <SourceOptions {session} />
{/if}
<AddonOptions {session} {catalogue} />
{#if takes("api.names")}
  <ControlPlaneOptions {session} />
{/if}
{#if !machineless}
  <PoolOptions {session} />
{/if}
<CareOptions {session} />
