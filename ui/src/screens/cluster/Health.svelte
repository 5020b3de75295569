<!-- @component The cluster's health in one sentence; or what is wrong, and the next thing to do. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster, Pulse } from "$lib/api/generated";
import { questionsOf } from "$lib/api/problems";
import { can, isNested, signsInByAccount } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Notice from "$lib/components/Notice.svelte";
import OperationButton from "$lib/components/OperationButton.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { expiryWarning } from "$lib/expiry";
import { day } from "$lib/format";
import { Certificate, Diagnosis, Retry, Wait, Wake } from "$lib/icons";
import { roughlyNow } from "$lib/state/clock";
import { go } from "$lib/state/router.svelte";
import { ask, attempt } from "$lib/state/tasks.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { CLUSTER, healthLook, isMeantToBeDown, operationLook, operationTitle } from "$lib/status";
import { renew, wake } from "../care/begin.svelte";
import { renewalOf } from "../care/renewal";
import { editCluster } from "../editor/session.svelte";
import { openImport } from "../import/opening.svelte";
import Cautions from "../tenants/Cautions.svelte";
import Guests from "../tenants/Guests.svelte";

let { cluster, pulse, diagnose }: { cluster: Cluster; pulse: Pulse | undefined; diagnose?: () => void } = $props();

const backend = $derived(backendOf(cluster));
const look = $derived(healthLook(pulse));
const paused = $derived(cluster.state === "paused");
const unfinished = $derived(cluster.state === "ready" || paused ? null : cluster.operation);
const expiry = $derived(
  cluster.operation?.state === "running" ? undefined : expiryWarning(cluster.expiresAt, backend, roughlyNow()),
);
let retrying = $state(false);

function adviceOn(end: string, isPast: boolean): string {
  const validity = `It ${isPast ? "was" : "is"} valid until ${end}.`;
  if (!backend.creates) return `${validity} Get a newer kubeconfig, and import it again.`;
  if (!can(backend, "certificates")) return `${validity} Applying the profile again fetches a new one.`;
  if (isPast) return `${validity} Renewing works ${renewalOf(backend)}, without the API.`;
  return `Renew before ${end}, or parts of the cluster will stop trusting each other.`;
}

async function reconnect() {
  retrying = true;
  await attempt("Could not try again", () => call("reconnect", { name: cluster.name }));
  retrying = false;
}
</script>

{#snippet mend(renewal: string, kind?: "primary")}
  {#if !backend.creates}
    <Button compact {kind} onclick={openImport}>Import again…</Button>
  {:else if can(backend, "certificates")}
    <Button compact {kind} onclick={() => renew(cluster.name)}>{renewal}</Button>
  {:else if signsInByAccount(backend)}
    <Button compact {kind} onclick={() => go({ screen: "accounts" })}>Open Accounts</Button>
  {:else}
    <Button compact {kind} onclick={() => editCluster(cluster.name, undefined, "review")}>Apply again…</Button>
  {/if}
{/snippet}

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
      <p>{adviceOn(day(cluster.expiresAt), expiry.tone === "bad")}</p>
      {#snippet actions()}
        {@render mend("Renew…", "primary")}
      {/snippet}
    </Notice>
  {/if}
  {#if paused}
    <Notice icon={CLUSTER.paused.icon} title="It is paused">
      <p>Its pods and its API are stopped, and its data is kept in {cluster.host}.</p>
      {#snippet actions()}
        <Button compact kind="primary" icon={Wake} onclick={() => wake(cluster.name)}>Wake…</Button>
      {/snippet}
    </Notice>
  {:else if pulse?.problem && pulse.health !== "absent" && !isMeantToBeDown(cluster)}
    {const problem = $derived(pulse.problem)}
    <Notice tone={look.tone} icon={look.icon} title={pulse.summary}>
      <ProblemList problems={[problem]} />
      {#if pulse.seenAt && pulse.counts.total > 0}
        <p class="row age">
          <Wait /><span>As last seen, <When at={pulse.seenAt} />. It may have changed since.</span>
        </p>
      {/if}
      {#snippet actions()}
        {#if questionsOf([problem]).length > 0}
          <Button compact kind="primary" busy={retrying} onclick={async () => (await ask([problem])) && reconnect()}
            >{problem.question?.kind === "plugin-path" ? "Locate it…" : "Unlock"}</Button
          >
        {:else}
          {#if pulse.health === "unauthorised" && !expiry}
            {@render mend("Renew certificates…")}
          {/if}
          {#if diagnose}
            <Button compact icon={Diagnosis} onclick={diagnose}>Diagnose</Button>
          {/if}
          <Button compact icon={Retry} busy={retrying} onclick={reconnect}>Try again</Button>
        {/if}
      {/snippet}
    </Notice>
  {:else if !(unfinished && pulse?.problem)}
    <div class="row sentence">
      <Status {look} iconOnly />
      <h2 class="grow clip">{pulse?.summary ?? "Asking the cluster's API…"}</h2>
    </div>
  {/if}
  {#if isNested(backend) && !paused}
    <Cautions {cluster} />
  {/if}
  <Guests host={cluster.name} />
</div>

<style>
.health {
  flex: none;
  padding: 14px var(--gutter) 2px;
}
.age {
  gap: 6px;
  margin-top: 4px;
  font-weight: 520;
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
