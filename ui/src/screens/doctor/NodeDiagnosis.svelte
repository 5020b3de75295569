<!-- @component Why one node is unwell. It looks by itself when there is cause to, and otherwise when asked. -->
<script lang="ts">
import { untrack } from "svelte";
import type { Cluster, NodeStatus } from "$lib/api/generated";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { Activity, Retry } from "$lib/icons";
import { backendOf } from "$lib/state/world.svelte";
import { busy, good } from "$lib/status";
import { Examination } from "./examination.svelte";
import Findings from "./Findings.svelte";

type Props = { cluster: Cluster; node: string; status: NodeStatus; stale: boolean };
let { cluster, node, status, stale }: Props = $props();

/** Going through the map by keyboard must not log in to every node on the way. */
const LINGER = 250;

const examination = new Examination(
  () => cluster,
  () => node,
);
const diagnosis = $derived(examination.value);
const overSsh = $derived(can(backendOf(cluster), "ssh"));
const standing = $derived(`${cluster.id}/${node}/${status}/${stale}`);

$effect(() => {
  void standing;
  const look = untrack(() => (status !== "ready" || stale ? examination.lookUnasked : examination.lookAgain));
  const timer = setTimeout(look, LINGER);
  return () => clearTimeout(timer);
});
</script>

<section class="stack" aria-label="Diagnosis">
  <Findings {cluster} {examination} {node} atFirst={2} />
  <div class="row small">
    <span class="row grow muted" role="status">
      {#if examination.busy}
        <Status look={busy(overSsh ? "Looking over SSH" : "Asking the API")} />
      {:else if diagnosis}
        {#if diagnosis.findings.length === 0 && !examination.problem}
          <Status look={good("Nothing is wrong")} />
        {/if}
        <span>Checked <When at={diagnosis.at} />{overSsh ? " over SSH" : ", by the API alone: there is no SSH"}</span>
      {:else}
        {overSsh ? "Services, disks, certificates and clock, over SSH" : "Its conditions, in plain words"}
      {/if}
    </span>
    <Button compact icon={diagnosis ? Retry : Activity} onclick={examination.look}
      >{diagnosis ? "Check again" : "Check"}</Button
    >
  </div>
</section>

<style>
section {
  flex: none;
  gap: 8px;
}
</style>
