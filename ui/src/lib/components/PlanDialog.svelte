<!-- @component Some work's plan and command, and the button that starts it. With no `work`, a choice is still open. -->
<script lang="ts">
import { onDestroy, type Snippet, untrack } from "svelte";
import type { Plan } from "../api/generated";
import { Done } from "../icons";
import type { Work } from "../operations";
import { Task } from "../state/tasks.svelte";
import { busy } from "../status";
import Command from "./Command.svelte";
import Failure from "./Failure.svelte";
import Modal from "./Modal.svelte";
import Notice from "./Notice.svelte";
import PlanView from "./PlanView.svelte";
import Skeleton from "./Skeleton.svelte";
import Status from "./Status.svelte";

type Props = {
  work: Work | undefined;
  title: string;
  text: string;
  /** What planning is busy with. */
  looking: string;
  /** What starting does when the plan has no steps. Without it, such a plan cannot be started. */
  otherwise?: string;
  action: { name: string; danger?: boolean; disabled?: boolean };
  dismiss?: string;
  close: () => void;
  /** Hears the operation's id. Null: there was nothing to do. */
  started: (id: number | null) => void;
  children?: Snippet;
  /** Goes between the plan and the command. */
  below?: Snippet;
};
let { work, looking, otherwise, action, started, children, below, ...dialog }: Props = $props();

const planning = new Task();
const starting = new Task();
let planned = $state.raw<{ work: Work; plan: Plan }>();
const wanted = $derived(JSON.stringify(work?.request));
const startable = $derived(planned !== undefined && (planned.plan.changes.length > 0 || otherwise !== undefined));

function makePlan() {
  const asked = work;
  planned = undefined;
  planning.problem = starting.problem = undefined;
  if (!asked) return planning.abandon();
  void planning.run(asked.plan, (plan) => (planned = { work: asked, plan }));
}

$effect(() => {
  void wanted;
  untrack(makePlan);
});

onDestroy(() => planning.abandon());

function run() {
  const approved = planned;
  if (approved) void starting.run(() => approved.work.start(approved.plan.changes), started);
}
</script>

<Modal wide {...dialog} action={{ ...action, run, busy: starting.busy, disabled: action.disabled || !startable }}>
  {@render children?.()}
  <Failure title="Nothing was started" problem={starting.problem} retry={makePlan} />
  {#if planning.problem}
    <Failure title="There is no plan yet" problem={planning.problem} retry={makePlan} />
  {:else if planned}
    {#if planned.plan.changes.length === 0}
      <Notice tone="good" icon={Done} title="There is nothing to do">{otherwise}</Notice>
    {/if}
    <PlanView plan={planned.plan} />
  {:else if work}
    <div class="card padded stack"><Status look={busy(looking)} /><Skeleton /></div>
  {/if}
  {@render below?.()}
  {#if work}
    <Command command={work.command} />
  {/if}
</Modal>
