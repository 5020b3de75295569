<!-- @component The whole fleet in four figures. -->
<script lang="ts">
import { isNested } from "$lib/backends";
import { expiryLook } from "$lib/expiry";
import { bytes, cores, count, figure, sortedBy } from "$lib/format";
import { roughlyNow } from "$lib/state/clock";
import { backendOf } from "$lib/state/world.svelte";
import { KEYS, type Member, totalsOf } from "./fleet";

let { members }: { members: Member[] } = $props();

const totals = $derived(totalsOf(members, (cluster) => isNested(backendOf(cluster))));
const answering = $derived(totals.silent > 0 ? `${totals.silent} not answering` : "All are answering");
const first = $derived(sortedBy(members, KEYS.Expiry)[0]?.cluster);
const expiry = $derived(first?.expiresAt ? expiryLook(first.expiresAt, roughlyNow()) : undefined);
const figures = $derived([
  {
    name: "Healthy clusters",
    value: `${totals.healthy} of ${totals.awake}`,
    note: totals.paused > 0 ? `${answering}, ${totals.paused} more paused` : answering,
  },
  {
    name: "Unwell nodes",
    value: figure(totals.unwell),
    note: `of ${count(totals.nodes, "node")} in view`,
    tone: totals.unwell > 0 ? "warn" : undefined,
  },
  { name: "Allocatable", value: cores(totals.cpuMillis), note: `${bytes(totals.memoryBytes)} of memory` },
  {
    name: "Nearest expiry",
    value: expiry?.word ?? "None known",
    note: expiry ? first?.name : "No certificate was read",
    tone: expiry?.tone === "good" ? undefined : expiry?.tone,
  },
]);
</script>

<dl class="fields">
  {#each figures as { name, value, note, tone } (name)}
    <div class="card">
      <dt class="small muted clip">{name}</dt>
      <dd class="figures toned clip value" data-tone={tone}>{value}</dd>
      <dd class="small faint clip">{note}</dd>
    </div>
  {/each}
</dl>

<style>
.card {
  padding: 11px 14px 12px;
}
.value {
  font-size: 21px;
  font-weight: 600;
  letter-spacing: -0.02em;
}
</style>
