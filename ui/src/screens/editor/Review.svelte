<!-- @component The stage that shows the plan, the profile as YAML, and the command that does the same. -->
<script lang="ts">
import { onMount, untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Plan } from "$lib/api/generated";
import { isMachineless } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Notice from "$lib/components/Notice.svelte";
import PlanView from "$lib/components/PlanView.svelte";
import SecretsNotice from "$lib/components/SecretsNotice.svelte";
import Segments from "$lib/components/Segments.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import { count } from "$lib/format";
import { Adopt, Done, Warning } from "$lib/icons";
import { countSteps } from "$lib/plan";
import { Task } from "$lib/state/tasks.svelte";
import { busy, operationTitle } from "$lib/status";
import { lookingAt } from "./draft";
import { createFrom, editCluster, type Session } from "./session.svelte";

/** `plan` is set only while it is the plan of the draft as it stands, and may be applied. */
let { session, applying, plan = $bindable() }: { session: Session; applying: Task; plan?: Plan } = $props();

const planning = new Task();
let view = $state<"plan" | "yaml">("plan");
let text = $state("");
let wouldUpdate = $state(false);
let nothingToAdopt = $state(false);
const name = $derived(session.profile.name);
const machineless = $derived(isMachineless(session.backend));
const kind = $derived(
  plan?.kind === "adopt" || session.purpose === "adopt" ? "adopt" : session.addsCluster ? "create" : "update",
);

function makePlan() {
  const profile = session.snapshot();
  plan = undefined;
  wouldUpdate = nothingToAdopt = false;
  applying.problem = undefined;
  void planning.run(
    async () => {
      text = await call("profile_text", { profile });
      return session.nameTaken ? undefined : call("plan", { profile });
    },
    (made) => {
      wouldUpdate = session.addsCluster && (!made || made.kind === "update");
      nothingToAdopt = session.purpose === "adopt" && made?.kind === "create";
      if (!wouldUpdate && !nothingToAdopt) plan = made;
      session.probes.again((report) => report.problems.length > 0);
    },
  );
}

$effect(() => {
  session.snapshot();
  untrack(makePlan);
});

onMount(() => () => {
  planning.abandon();
  plan = undefined;
});
</script>

<div class="row">
  <div class="grow">
    <h2>{operationTitle({ kind, cluster: name })}</h2>
    <p class="small muted">
      {plan?.changes.length ? `${count(countSteps(plan), "step")}. ` : ""}Nothing has been changed yet.
    </p>
  </div>
  <Segments label="View" options={{ plan: "Plan", yaml: "YAML and command" }} bind:value={view} />
</div>

<SecretsNotice />
<Failure title="Nothing was started" problem={applying.problem} retry={makePlan} />

{#if view === "yaml"}
  <Code {text} label="the YAML" />
  <p class="small muted">Saved as <code>{name}.yaml</code>, this does the same from a terminal:</p>
  <Command command="slipway apply {name}.yaml" />
{:else if wouldUpdate}
  <Notice tone="warn" icon={Warning} title="A cluster named {name} exists already">
    <p>Give this one another name, or edit the one that you have.</p>
    {#snippet actions()}
      <Button compact onclick={() => (session.stage = "options")}>Rename</Button>
      <Button compact onclick={() => editCluster(name)}>Edit that cluster</Button>
    {/snippet}
  </Notice>
{:else if nothingToAdopt}
  <Notice tone="warn" icon={Warning} title="There is no cluster on these machines">
    <p>Check their addresses, or build a new cluster on them.</p>
    {#snippet actions()}
      <Button compact onclick={() => createFrom(session.snapshot())}>Create one instead</Button>
    {/snippet}
  </Notice>
{:else if planning.problem}
  <Failure title="There is no plan yet" problem={planning.problem} retry={makePlan} />
{:else if plan}
  {#if plan.kind === "adopt"}
    <Notice
      tone="busy"
      icon={Adopt}
      title={machineless ? "This cluster exists already" : `These machines are the cluster ${name} already`}
    >
      Adopting lets this Slipway look after it too.
    </Notice>
  {:else if plan.changes.length === 0}
    <Notice tone="good" icon={Done} title="{machineless ? "Nothing" : "No machine"} needs changing"
      >Applying only saves the profile.</Notice
    >
  {/if}
  <PlanView {plan} />
{:else}
  <div class="card padded stack">
    <Status look={busy(lookingAt(session.profile))} /><Skeleton />
  </div>
{/if}
