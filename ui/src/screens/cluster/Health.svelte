<!-- @component The cluster's health in one sentence; or what is wrong, and the next thing to do. -->
<script lang="ts">
import type { Cluster, NodeMap } from "$lib/api/generated";
import { questionsOf } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Notice from "$lib/components/Notice.svelte";
import OperationButton from "$lib/components/OperationButton.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Status from "$lib/components/Status.svelte";
import { expiryWarning } from "$lib/expiry";
import { bytes, count, day } from "$lib/format";
import { Certificate, Retry } from "$lib/icons";
import { roughlyNow } from "$lib/state/clock";
import { go } from "$lib/state/router.svelte";
import { ask } from "$lib/state/tasks.svelte";
import { reconnect, retrying } from "$lib/state/world.svelte";
import { healthLook, operationLook, operationTitle } from "$lib/status";
import { renew } from "../care/begin.svelte";

let { cluster, map }: { cluster: Cluster; map: NodeMap | undefined } = $props();

const look = $derived(healthLook(map));
const unfinished = $derived(cluster.state === "ready" ? null : cluster.operation);
const expiry = $derived(
  cluster.operation?.state === "running" ? undefined : expiryWarning(cluster.expiresAt, roughlyNow()),
);
const total = (of: "cores" | "memoryBytes") => map?.nodes.reduce((sum, node) => sum + node[of], 0) ?? 0;
</script>

<div class="stack health">
  {#if unfinished}
    {const { tone, icon, word } = $derived(operationLook(unfinished))}
    <Notice
      {tone}
      {icon}
      title="{operationTitle(
        unfinished,
      )}: {word.toLowerCase()} at {unfinished.stepsDone} of {unfinished.stepsTotal} steps"
    >
      {#if unfinished.state === "failed" && unfinished.error}
        <ProblemList problems={[unfinished.error]} />
      {/if}
      {#snippet actions()}
        <Button compact onclick={() => go({ screen: "operation", id: unfinished.id })}>Show steps</Button>
        <OperationButton operation={unfinished} compact primary />
      {/snippet}
    </Notice>
  {/if}
  {#if expiry && cluster.expiresAt !== null}
    <Notice tone={expiry.tone} icon={Certificate} title={expiry.word}>
      <p>
        {expiry.tone === "bad"
          ? `It was valid until ${day(cluster.expiresAt)}. Renewing works over SSH, without the API.`
          : `Renew before ${day(cluster.expiresAt)}, or parts of the cluster will stop trusting each other.`}
      </p>
      {#snippet actions()}
        <Button compact kind="primary" onclick={() => renew(cluster.name)}>Renew…</Button>
      {/snippet}
    </Notice>
  {/if}
  <!-- While a cluster is built or taken down, an API that does not answer is no news. -->
  {#if map?.problem && map.health !== "absent" && cluster.state !== "creating" && cluster.state !== "deleting"}
    {const problem = $derived(map.problem)}
    <Notice tone={look.tone} icon={look.icon} title={map.summary}>
      <ProblemList problems={[problem]} />
      {#snippet actions()}
        {#if questionsOf([problem]).length > 0}
          <Button compact kind="primary" onclick={() => ask([problem])}>Unlock</Button>
        {:else}
          {#if map.health === "unauthorised" && !expiry}
            <Button compact onclick={() => renew(cluster.name)}>Renew certificates…</Button>
          {/if}
          <Button compact icon={Retry} busy={retrying.has(cluster.id)} onclick={() => reconnect(cluster.id)}
            >Try again</Button
          >
        {/if}
      {/snippet}
    </Notice>
  {:else if !(unfinished && map?.problem)}
    <div class="row sentence">
      <Status {look} iconOnly />
      <h2 class="grow">{map?.summary ?? "Asking the cluster's API…"}</h2>
      {#if map?.nodes.length}
        <span class="muted figures">{count(total("cores"), "core")} · {bytes(total("memoryBytes"))} memory</span>
      {/if}
    </div>
  {/if}
</div>

<style>
.health {
  flex: none;
  padding: 16px var(--gutter) 6px;
}
h2 {
  font-size: 15px;
  font-weight: 540;
}
.sentence :global(svg) {
  width: 18px;
  height: 18px;
}
</style>
