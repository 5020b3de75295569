<!-- @component Describes a cluster in stages, beside a diagram of it: to build or change it, or to save its profile. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Plan, Profile } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import { isMachineless, isNested } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Header from "$lib/components/Header.svelte";
import { count } from "$lib/format";
import { Back, Check, File } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { follow } from "$lib/operations";
import { confirm, note } from "$lib/state/prompts.svelte";
import { go, type Route } from "$lib/state/router.svelte";
import { attempt, Task } from "$lib/state/tasks.svelte";
import { nestedBackend, profiles } from "$lib/state/world.svelte";
import RestoreDialog from "../care/RestoreDialog.svelte";
import Adoption from "./Adoption.svelte";
import Diagram from "./Diagram.svelte";
import DraftYaml from "./DraftYaml.svelte";
import { countMachines, mostOf, problemsAt } from "./draft";
import Machines from "./Machines.svelte";
import Options from "./Options.svelte";
import Review from "./Review.svelte";
import { finish, type Session, type Stage } from "./session.svelte";
import { isComplete } from "./sites";
import Where from "./Where.svelte";

let { session }: { session: Session } = $props();

const NAMES: Record<Stage, string> = { where: "Where", machines: "Machines", options: "Options", review: "Review" };
const STAGES: Record<Session["purpose"], Stage[]> = {
  create: ["where", "machines", "options", "review"],
  update: ["machines", "options", "review"],
  adopt: ["machines", "options", "review"],
  restore: ["machines", "options"],
  profile: ["machines", "options"],
};

const machineless = $derived(isMachineless(session.backend));
const stages = $derived(STAGES[session.purpose].filter((stage) => stage !== "machines" || !machineless));
/** Where the draft is described, and beyond which it cannot go until it is. */
const firstForm = $derived(stages.findIndex((stage) => stage !== "where"));
const index = $derived(stages.indexOf(session.stage));
const machines = $derived(countMachines(session.profile));
/** What only the user can choose, and has not. */
const lacking = $derived.by(() => {
  if (session.backend.host && !session.profile.host) return `a ${session.backend.host.toLowerCase()}`;
  if (session.takes("ack") && !session.profile.ack?.region) return "a region";
  return session.needsImages && session.profile.pools.some(({ image }) => !image) ? "an image" : undefined;
});
const hasMachines = $derived(
  session.profile.pools.some((pool) => mostOf(pool) > 0) && session.profile.pools.every(isComplete),
);
const described = $derived(!lacking && (machineless || hasMachines));
const troubled = $derived([...session.probes.reports.values()].filter((report) => report.problems.length > 0).length);
const parent: { name: string; route: Route } = $derived.by(() => {
  const { purpose, profile, saved, backup } = session;
  if (backup) return { name: "Restore", route: { screen: "restore", name: backup.cluster, from: backup.path } };
  if (purpose === "update") return { name: profile.name, route: { screen: "cluster", name: profile.name } };
  if (purpose === "profile") return { name: "Profiles", route: { screen: "profiles", name: saved?.profile.name } };
  return { name: "Clusters", route: { screen: "clusters" } };
});
const title = $derived(
  {
    create: "New cluster",
    update: "Edit cluster",
    adopt: "Adopt a cluster",
    restore: `Machines for ${session.profile.name}`,
    profile: session.saved ? "Edit profile" : "New profile",
  }[session.purpose],
);

let editingYaml = $state(false);
let restoring = $state(false);
let plan = $state.raw<Plan>();
const applying = new Task();
// An update with no steps may still change the record, such as its login.
const canApply = $derived(plan && (plan.kind !== "create" || plan.changes.length > 0) && !session.nameTaken);

$effect(() => {
  const profile = session.snapshot();
  let current = true;
  untrack(() => session.probes.follow(profile, session.members));
  void call("profile_problems", { profile })
    .catch((error) => [asProblem(error)])
    .then((problems) => {
      if (current) session.problems = problems;
    });
  return () => (current = false);
});

// Only validation knows whether a backend has an image of its own choice, so it is shown a pool with none.
$effect(() => {
  const { kind } = session.backend;
  const profile: Profile = { name: "draft", backend: kind, pools: [{ name: "workers", role: "worker", hosts: [] }] };
  void call("profile_problems", { profile }).then(
    (problems) => problemsAt(problems, "pools[0].image").length > 0 && session.imageless.add(kind),
    // The draft's own validation fails with it, and says why.
    () => {},
  );
});

$effect(() => {
  // A plan is not changed while it is being read.
  if (session.stage === "review") for (const pool of session.profile.pools) session.offers.settle(pool);
  session.offers.follow(session.profile);
});

function apply() {
  const approved = plan?.changes;
  if (!approved) return;
  void applying.run(
    () => call("apply", { profile: session.snapshot(), approved }),
    (id) => {
      finish(session);
      if (id !== null || session.purpose !== "update") return follow(id);
      note(`Saved ${session.profile.name}. ${machineless ? "Nothing else" : "No machine"} needed changing.`);
      go(parent.route);
    },
  );
}

async function save() {
  const { name } = session.profile;
  let replaces = session.saved?.profile.name ?? null;
  if (!replaces && profiles.value?.some(({ profile }) => profile.name === name)) {
    const text = "A saved profile has this name already. Its text will be lost.";
    if (!(await confirm({ title: `Replace the profile ${name}?`, text, action: "Replace" }))) return;
    replaces = name;
  }
  const saved = await attempt("Could not save the profile", async () => {
    const text = await call("profile_text", { profile: session.snapshot() });
    return call("save_profile", { text, replaces });
  });
  if (!saved) return;
  if (session.purpose === "profile") go({ screen: "profiles", name });
  note(`Saved the profile ${name}.`);
}

async function discard() {
  const losing = session.purpose !== "update" && session.purpose !== "profile" && machines > 0;
  const text = `Its ${count(machines, "machine")} and settings are dropped. No machine has been changed.`;
  if (losing && !(await confirm({ title: "Discard this draft?", text, action: "Discard", dismiss: "Keep editing" })))
    return;
  finish(session);
  go(parent.route);
}

const step = (by: number) => (session.stage = stages[index + by] ?? session.stage);
</script>

<Header {title} {parent}>
  <ol class="row stages">
    {#each stages as stage, at}
      <li class="row">
        <button
          type="button"
          class={["row stage", { passed: at < index }]}
          aria-current={at === index ? "step" : undefined}
          disabled={applying.busy || (!described && at > firstForm)}
          onclick={() => (session.stage = stage)}
        >
          <span class="number"
            >{#if at < index}
              <Check />
            {:else}
              {at + 1}
            {/if}</span
          >{NAMES[stage]}
        </button>
      </li>
    {/each}
  </ol>
</Header>

{#if session.stage === "where"}
  <div class="content">
    <Where
      chooseMachines={() => session.placeOn()}
      chooseNested={() => session.placeOn(undefined, nestedBackend())}
      chooseAccount={(account, backend) => session.placeOn(account, backend)}
    />
  </div>
{:else}
  <div class="columns">
    {#key session.stage}
      <div class="content stack form" {@attach scrollsByKeyboard}>
        {#if session.stage === "machines"}
          {#if session.purpose === "adopt"}
            <Adoption {session} />
          {/if}
          <Machines {session} />
        {:else if session.stage === "options"}
          <Options {session} />
        {:else}
          <Review {session} {applying} bind:plan />
        {/if}
      </div>
    {/key}
    <Diagram {session} />
  </div>
  <footer class="row">
    <Button kind="quiet" disabled={applying.busy} onclick={discard}>Discard</Button>
    <Button kind="quiet" icon={File} disabled={applying.busy} onclick={() => (editingYaml = true)}>Edit as YAML</Button>
    <p class="grow small muted clip remark">
      {#if applying.busy}
        Looking at the {session.takes("pools.hosts") ? "machines" : isNested(session.backend) ? "host" : "cloud"} once
        more…
      {:else if session.saved?.text.includes("#")}
        Saving from this form drops the YAML's comments.
      {:else if lacking}
        Choose {lacking} to continue.
      {:else if troubled > 0 && session.stage !== "review"}
        {count(troubled, "machine")} {troubled === 1 ? "needs" : "need"} attention.
      {/if}
    </p>
    {#if index > 0}
      <Button icon={Back} disabled={applying.busy} onclick={() => step(-1)}>Back</Button>
    {/if}
    {#if index < stages.length - 1}
      <Button kind="primary" disabled={!described} onclick={() => step(1)}>Continue</Button>
    {:else if session.purpose === "profile"}
      <Button kind="primary" onclick={save}>Save profile</Button>
    {:else if session.backup}
      <Button onclick={save}>Save as profile</Button>
      <Button kind="primary" onclick={() => (restoring = true)}>Review the plan…</Button>
    {:else}
      <Button onclick={save}>Save as profile</Button>
      <Button kind="primary" busy={applying.busy} disabled={!canApply} onclick={apply}>
        {#if session.purpose === "adopt" || plan?.kind === "adopt"}
          Adopt
        {:else}
          {session.purpose === "create" ? "Create cluster" : "Apply changes"}
        {/if}
      </Button>
    {/if}
  </footer>
{/if}

{#if restoring && session.backup}
  <RestoreDialog backup={session.backup} profile={session.snapshot()} close={() => (restoring = false)} />
{/if}
{#if editingYaml}
  <DraftYaml {session} close={() => (editingYaml = false)} />
{/if}

<style>
.stages li + li::before {
  width: 20px;
  height: 1px;
  background: var(--border-strong);
  content: "";
}
.stage {
  gap: 6px;
  border-radius: 10px;
  color: var(--text-muted);
  font-weight: 520;
}
.stage[aria-current] {
  color: var(--text);
}
.number {
  display: grid;
  place-items: center;
  width: 20px;
  height: 20px;
  border-radius: 50%;
  background: var(--pressed);
  font-size: 11px;
}
.number :global(svg) {
  width: 12px;
  height: 12px;
  stroke-width: 3;
}
.passed .number {
  color: var(--accent);
}
[aria-current] .number {
  background: var(--accent-fill);
  color: var(--on-fill);
}
.columns {
  display: grid;
  flex: 1;
  grid-template: 100% / minmax(0, 1fr) clamp(220px, 24vw, 380px);
  min-height: 0;
}
.form > :global(*) {
  flex: none;
}
footer {
  flex: none;
  padding: 11px var(--gutter) 11px 12px;
  border-top: 1px solid var(--border);
}
.remark {
  text-align: right;
}
</style>
