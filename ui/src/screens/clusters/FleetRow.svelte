<!-- @component One cluster of the fleet. While its API is lost, what was last seen is grey and says how old it is. -->
<script lang="ts">
import { isDelegated, isMachineless, isNested } from "$lib/backends";
import Meter from "$lib/components/Meter.svelte";
import OpeningRow from "$lib/components/OpeningRow.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { expiryLook } from "$lib/expiry";
import { bytes, cores, count, day, figure, percent, shortened } from "$lib/format";
import { Guest } from "$lib/icons";
import { roughlyNow } from "$lib/state/clock";
import { go } from "$lib/state/router.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";
import { sharesOf } from "../cluster/shares";
import { STANDINGS } from "../nodes/faces";
import Mark from "../nodes/Mark.svelte";
import { type Member, versionOf } from "./fleet";

/** `depth` is how many hosts stand above it in the list. */
let { cluster, pulse, depth }: Member & { depth: number } = $props();

const INDENT = 24;
const MEASURES = [
  ["cpuMillis", cores],
  ["memoryBytes", bytes],
] as const;
const backend = $derived(backendOf(cluster));
const look = $derived(clusterLook(cluster, pulse));
const paused = $derived(cluster.state === "paused");
const summary = $derived(paused ? "Its data is kept until you wake it." : pulse?.summary);
const open = () => go({ screen: "cluster", name: cluster.name });
const exceptions = $derived.by(() => {
  const { notReady = 0, unknown = 0, pressure = 0, cordoned = 0 } = pulse?.counts ?? {};
  const amounts = { "not-ready": notReady, unknown, pressure, cordoned };
  return (Object.keys(amounts) as (keyof typeof amounts)[])
    .map((standing) => ({ face: STANDINGS[standing], amount: amounts[standing] }))
    .filter(({ amount }) => amount > 0);
});
</script>

<OpeningRow {open} class={{ stale: pulse?.problem }}>
  <td class={{ flagged: look.tone === "bad" || look.tone === "warn" }} data-tone={look.tone}>
    <div class="row" style:padding-left="{Math.max(0, depth - 1) * INDENT}px">
      {#if depth > 0}
        <Guest class="faint" />
      {/if}
      <button type="button" class="link clip" aria-label={cluster.name} title={cluster.name} onclick={open}>
        {shortened(cluster.name, 30)}
      </button>
      {#if isDelegated(backend)}
        <span class="tag">{backend.title}</span>
      {:else if isNested(backend)}
        <span class="tag" title={cluster.host}>In {shortened(cluster.host ?? "", 16)}</span>
      {/if}
    </div>
    <p
      class="small muted clip"
      style:padding-left="{depth * INDENT}px"
      title={(!paused && pulse?.problem?.cause) || summary}
    >
      {summary ?? "Asking its API…"}
    </p>
  </td>
  <td>
    <Status {look} />
    {#if pulse?.problem && pulse.seenAt && !paused}
      <p class="small muted clip">Seen <When at={pulse.seenAt} /></p>
    {/if}
  </td>
  <td class="figures fades">
    {#if pulse?.counts.total}
      <p class="clip">
        {figure(pulse.counts.ready)} of
        {figure(pulse.counts.total)} ready
      </p>
      <p class="row small muted marks">
        {#each exceptions as { face, amount }}
          <span class="row" title={face.word}
            ><Mark {face} --mark="10px" />{figure(amount)}<span class="unseen">{face.word}</span></span
          >
        {/each}
      </p>
    {:else}
      <span class="faint">{backend.creates && !isMachineless(backend) ? count(cluster.machines, "machine") : "–"}</span>
    {/if}
  </td>
  <td class="fades">
    {const version = $derived(versionOf({ cluster, pulse }))}
    <p class="mono clip" title={version}>{version ?? "–"}</p>
    {#if pulse && pulse.versions.length > 1}
      <p class="small muted" title="Kubelets: {pulse.versions.map(({ name }) => name).join(", ")}">Mixed</p>
    {/if}
  </td>
  {#each MEASURES as [measure, amount]}
    <td class="small figures fades measure">
      {#if pulse?.capacity}
        {const { used, requested } = $derived(sharesOf(pulse.capacity, pulse.usage, measure))}
        <p class="clip">{amount(pulse.capacity.allocatable[measure])}</p>
        <Meter whole={1} {used} {requested} />
        <p class="row muted shares">
          <span class="grow">{used === undefined ? "" : `${percent(used)} used`}</span>
          <span title="Requested">{requested === undefined ? "" : `${percent(requested)} req.`}</span>
        </p>
      {:else}
        <span class="faint">–</span>
      {/if}
    </td>
  {/each}
  <td
    class="small"
    title={cluster.expiresAt ? `The first certificate expires on ${day(cluster.expiresAt)}` : undefined}
  >
    {#if cluster.expiresAt}
      {const expiry = $derived(expiryLook(cluster.expiresAt, roughlyNow()))}
      {#if expiry.tone === "good"}
        <span class="muted figures">{expiry.word}</span>
      {:else}
        <Status look={expiry} />
      {/if}
    {:else}
      <span class="faint">–</span>
    {/if}
  </td>
</OpeningRow>

<style>
td.flagged {
  box-shadow: inset 3px 0 var(--tone);
}
.link {
  display: block;
  max-width: 100%;
}
.marks {
  position: relative;
  flex-wrap: wrap;
  gap: 0 9px;
}
.marks .row {
  gap: 3px;
}
.shares {
  gap: 4px;
  margin-top: 2px;
  font-size: 11px;
}
</style>
