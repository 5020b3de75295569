<!-- @component The user's own machines: pasted, looked at, trusted and given their roles. -->
<script lang="ts">
import { VList } from "virtua/svelte";
import { call, desktop } from "$lib/api/client";
import type { PastedAddresses, Problem } from "$lib/api/generated";
import { lineOf, questionsOf } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import { count, some } from "$lib/format";
import { Add, Failed, Folder, Retry, Shield, Warning } from "$lib/icons";
import { note } from "$lib/state/prompts.svelte";
import { ask, attempt } from "$lib/state/tasks.svelte";
import { addHosts, hasControlPlane, isOnCloud, type Machine, machinesOf, problemsAt } from "./draft";
import LoginFields from "./LoginFields.svelte";
import MachineDialog from "./MachineDialog.svelte";
import MachineRow from "./MachineRow.svelte";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

/** Above this many machines, only the rows in view are drawn. */
const DRAW_ALL = 40;
const FIT_IN_VIEW = 5;

const machines = $derived(machinesOf(session.profile));
const problems = $derived([...session.probes.reports.values()].flatMap((report) => report.problems));
const untrusted = $derived(questionsOf(problems).filter(({ question }) => question.kind === "host-key"));
const troubled = $derived(machines.filter(({ address }) => session.probes.reports.get(address)?.problems.length));
const canNarrow = $derived(machines.length > FIT_IN_VIEW && troubled.length > 0 && troubled.length < machines.length);
const listed = $derived(new Set(machines.map(({ address }) => address)));
const leaving = $derived([...session.members].filter((address) => !listed.has(address)));
let narrowed = $state(false);
const shown = $derived(canNarrow && narrowed ? troubled : machines);
let unread = $state.raw<Problem[]>([]);
/** The box then holds only those lines, so their numbers would mislead. */
let unreadAreInBox = $state(true);
let editing = $state.raw<Machine>();

function take(list: PastedAddresses) {
  const repeated = addHosts(session.profile, list.hosts, list.roles);
  if (repeated.length > 0) note(`Already in the list: ${some(repeated)}.`);
  unread = list.problems;
}

async function add() {
  const text = session.pasted;
  const pasted = await attempt("Could not read the addresses", () => call("parse_addresses", { text }));
  if (!pasted) return;
  take(pasted);
  unreadAreInBox = pasted.plain;
  // Lines that could not be read stay in the box, to be put right. A row needs its header, and a host its groups.
  if (!pasted.plain && pasted.problems.length > 0) return;
  const lines = text.split("\n");
  const kept = pasted.problems.map((problem) => lines[(lineOf(problem) ?? 0) - 1] ?? text).join("\n");
  if (session.pasted.startsWith(text)) session.pasted = kept + session.pasted.slice(text.length);
}

async function addFromFile() {
  const list = await attempt("Could not read the file", desktop.openHostList);
  if (!list) return;
  take(list);
  unreadAreInBox = false;
}

function addOnEnter(event: KeyboardEvent) {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  void add();
}

/** One answer may serve many machines. */
const retryWaiting = () => session.probes.again((report) => questionsOf(report.problems).length > 0);

async function answer(asked: Problem[]) {
  if (await ask(asked)) retryWaiting();
}

/** The fingerprints are on the screen already, so no dialog repeats them. */
async function trust(asked: Problem[]) {
  await attempt("Could not trust the key", async () => {
    for (const { question } of questionsOf(asked)) await call("answer", { question, secret: null });
  });
  retryWaiting();
}
</script>

{#snippet machineRow(machine: Machine)}
  <MachineRow {session} {machine} {trust} {answer} edit={() => (editing = machine)} />
{/snippet}

<section class="card padded stack">
  <h2>Log in</h2>
  <LoginFields bind:ssh={session.profile.ssh} problems={problemsAt(session.problems, "ssh")} />
</section>

<section class="card">
  <div class="padded stack">
    <div class="row heading">
      <h2>{session.profile.pools.some(isOnCloud) ? "My machines" : "Machines"}</h2>
      {#if machines.length > 0}
        <span class="tag">{machines.length}</span>
      {/if}
      <span class="grow"></span>
      {#if canNarrow}
        <label class="row small muted"><input type="checkbox" bind:checked={narrowed}>Only problems</label>
      {/if}
      {#if session.probes.reports.size > 0}
        <Button compact kind="quiet" icon={Retry} onclick={() => session.probes.again(() => true)}>Check again</Button>
      {/if}
      {#if untrusted.length > 1}
        <Button compact kind="primary" icon={Shield} onclick={() => trust(untrusted)}
          >Trust all {count(untrusted.length, "key")}</Button
        >
      {/if}
    </div>
    <div class="row paste">
      <textarea
        class="input mono"
        aria-label="Addresses"
        spellcheck="false"
        bind:value={session.pasted}
        rows={Math.min(8, Math.max(session.pasted.split("\n").length, machines.length > 0 ? 1 : 4))}
        placeholder={machines.length > 0 ? "Paste more addresses" : "192.0.2.11 192.0.2.12 192.0.2.13"}
        onkeydown={addOnEnter}
        oninput={(event) => "inputType" in event && event.inputType === "insertFromPaste" && setTimeout(add)}
      ></textarea>
      <Button icon={Add} disabled={session.pasted.trim() === ""} onclick={add}>Add</Button>
      <Button icon={Folder} onclick={addFromFile}>From a file…</Button>
    </div>
    {#if leaving.length > 0}
      <Notice tone="warn" icon={Warning}>{some(leaving)} will leave the cluster. The plan says what is lost.</Notice>
    {/if}
    {#if unread.length > 0}
      <Notice tone="bad" icon={Failed}><ProblemList problems={unread} showSubjects={!unreadAreInBox} /></Notice>
    {:else if machines.length === 0}
      <p class="small muted">
        Paste addresses or host names, a range such as <code>192.0.2.11-13</code>, lines from
        <code>/etc/hosts</code>, a spreadsheet with its header, or an Ansible inventory.
        {hasControlPlane(session.profile)
          ? "They join as workers."
          : "The first becomes a control plane; three survive the loss of one."}
        Slipway only looks at them until you approve its plan.
      </p>
    {:else}
      <Failure problem={session.problems.find(({ subject }) => subject === "pools")} />
    {/if}
  </div>
  {#if shown.length > DRAW_ALL}
    <VList data={shown} getKey={(machine) => machine.address} style="height: 60vh" children={machineRow} />
  {:else}
    <!-- By address, so that a row keeps the focus when a new role moves it. A profile cannot list one twice. -->
    {#each shown as machine (machine.address)}
      {@render machineRow(machine)}
    {/each}
  {/if}
</section>

{#if editing}
  <MachineDialog {session} machine={editing} close={() => (editing = undefined)} />
{/if}

<style>
.heading {
  height: 24px;
}
.paste {
  align-items: flex-start;
}
textarea {
  min-height: 30px;
  padding-block: 5px;
}
</style>
