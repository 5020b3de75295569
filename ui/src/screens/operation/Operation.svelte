<!-- @component One operation: how far it is, each machine's steps in time, and their logs. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { OperationKind } from "$lib/api/generated";
import { parts } from "$lib/api/problems";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Header from "$lib/components/Header.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import Notice from "$lib/components/Notice.svelte";
import OperationButton from "$lib/components/OperationButton.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Status from "$lib/components/Status.svelte";
import { duration, moment } from "$lib/format";
import { ERRANDS } from "$lib/operations";
import { now } from "$lib/state/clock";
import { Live, onEachChange } from "$lib/state/live.svelte";
import { note } from "$lib/state/prompts.svelte";
import { type ClusterTab, go } from "$lib/state/router.svelte";
import { backendOf, clusters } from "$lib/state/world.svelte";
import { operationLook, operationTitle, VERBS } from "$lib/status";
import { backUp, unlock } from "../care/begin.svelte";
import { editCluster } from "../editor/session.svelte";
import Lanes from "./Lanes.svelte";
import Log from "./Log.svelte";
import { isUnchanged, timelineOf, willGrow } from "./timeline";

let {
  id,
  awaited = false,
  tab,
  stays,
}: { id: number; awaited?: boolean; tab?: ClusterTab; stays?: boolean } = $props();

const detail = new Live(() => call("operation", { id }), isUnchanged);
onEachChange(detail.refresh, { paced: true });
const operation = $derived(detail.value);
const recorded = $derived(clusters.value?.find((cluster) => cluster.id === operation?.clusterId));
const growing = $derived(operation !== undefined && willGrow(operation));
const failedStep = $derived(operation?.steps.find((step) => step.state === "failed")?.key);
/** Another size, zone or count may get round it. */
const wantsAnEdit = $derived(
  operation?.resumable &&
    operation.error &&
    parts(operation.error).some(({ code }) => ["quota", "capacity"].includes(code)),
);

const mayBeLocked = $derived(
  recorded &&
    can(backendOf(recorded), "unlock") &&
    operation?.resumable &&
    operation.error &&
    parts(operation.error).some(({ code }) => code === "busy"),
);

/** Null is the whole log. Until the user chooses, a failed step is what they will want. */
let chosen = $state<string | null>();
const selected = $derived(chosen === undefined ? (failedStep ?? null) : chosen);
let seenRunning = false;

/** Where the result is to be seen, if not among the nodes. */
const TABS: Partial<Record<OperationKind, ClusterTab>> = {
  renew: "certificates",
  backup: "backups",
  refresh: "settings",
  unlock: "settings",
  installation: "installations",
};

$effect(() => {
  if (operation?.state === "running") seenRunning = true;
  if (stays || operation?.state !== "succeeded" || !(awaited || seenRunning)) return;
  const { kind, cluster, startedAt, finishedAt } = operation;
  const timer = setTimeout(() => {
    go(kind === "delete" ? { screen: "clusters" } : { screen: "cluster", name: cluster, tab: tab ?? TABS[kind] });
    note(`${VERBS[kind].done} ${cluster} in ${duration((finishedAt ?? startedAt) - startedAt)}.`);
  }, 900);
  return () => clearTimeout(timer);
});

const STOPPED = {
  failed: "The operation failed.",
  cancelled: "The operation was cancelled.",
  interrupted: "Slipway stopped before this was finished.",
};
</script>

<Header
  title={operation ? operationTitle(operation) : "Operation"}
  parent={{ name: "Activity", route: { screen: "activity" } }}
>
  {#snippet beside()}
    {#if operation}
      <Status pill look={operationLook(operation)} />
    {/if}
  {/snippet}
  {#if operation}
    {#if recorded}
      <Button onclick={() => go({ screen: "cluster", name: operation.cluster, tab })}>Open cluster</Button>
    {/if}
    {#if operation.state === "running"}
      <OperationButton {operation} />
    {/if}
  {/if}
</Header>

<Loaded from={detail}>
  {#snippet children(operation)}
    {const running = $derived(operation.state === "running")}
    {const timeline = $derived(timelineOf(operation, running ? now() : 0))}
    {const look = $derived(operationLook(operation))}
    <div class="stack summary">
      {#if operation.state !== "running" && operation.state !== "succeeded"}
        <Notice
          tone={look.tone}
          icon={look.icon}
          title="{STOPPED[operation.state]} {ERRANDS[operation.kind]?.stopped ?? "What was done is kept."}"
        >
          {#if operation.state === "failed" && operation.error}
            <ProblemList problems={[operation.error]} />
          {:else if operation.resumable}
            <p class="muted">Resuming looks at the machines again, and does only what is left.</p>
          {/if}
          {#snippet actions()}
            {#if operation.kind === "backup" && recorded}
              <Button compact kind="primary" onclick={() => backUp(operation.cluster)}>Back up again…</Button>
            {/if}
            {#if recorded && wantsAnEdit}
              <Button compact onclick={() => editCluster(operation.cluster)}>Edit cluster</Button>
            {/if}
            {#if mayBeLocked}
              <Button compact onclick={() => unlock(operation.cluster)}>Unlock the state…</Button>
            {/if}
            <OperationButton {operation} compact primary />
          {/snippet}
        </Notice>
      {/if}
      <div class="row progress" data-tone={look.tone}>
        <strong class="figures">{operation.stepsDone} of {operation.stepsTotal} steps{growing ? " so far" : ""}</strong>
        <progress
          class="grow"
          aria-label="Steps done"
          max={operation.stepsTotal}
          value={operation.stepsDone}
        ></progress>
        <span class="muted figures">
          {#if running}
            {duration(timeline.elapsed)}{#if growing}
              {" · "}more steps follow
            {:else if operation.remainingMs !== null}
              {" · "}<strong>about {duration(Math.max(1, Math.ceil(operation.remainingMs / 5000)) * 5000)} left</strong>
            {/if}
          {:else}
            {duration(timeline.elapsed)} · {moment(operation.startedAt)}
          {/if}
        </span>
      </div>
    </div>
    <Lanes {timeline} {running} {selected} select={(key) => (chosen = key)} />
    <Log {operation} {selected} select={(key) => (chosen = key)} />
  {/snippet}
</Loaded>

<style>
.summary {
  flex: none;
  padding: 14px var(--gutter);
}
.progress {
  gap: 16px;
}
.progress > span {
  min-width: 190px;
  text-align: right;
}
</style>
