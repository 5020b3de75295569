<!-- @component What deleting would destroy and leave, and the cluster's name typed to agree. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Plan } from "$lib/api/generated";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import PlanView from "$lib/components/PlanView.svelte";
import Status from "$lib/components/Status.svelte";
import TextField from "$lib/components/TextField.svelte";
import { follow } from "$lib/operations";
import { Task } from "$lib/state/tasks.svelte";
import { busy } from "$lib/status";

let { name, close }: { name: string; close: () => void } = $props();

const planning = new Task();
const deleting = new Task();
let skipUnreachable = $state(false);
let typed = $state("");
let plan = $state.raw<Plan>();

function makePlan() {
  plan = undefined;
  deleting.problem = undefined;
  void planning.run(
    () => call("plan_delete", { name, skip_unreachable: skipUnreachable }),
    (made) => (plan = made),
  );
}

$effect(() => {
  void skipUnreachable;
  untrack(makePlan);
});

const run = () =>
  deleting.run(
    () => call("delete", { name, skip_unreachable: skipUnreachable, approved: plan?.changes ?? [] }),
    follow,
  );
</script>

<Modal
  wide
  title="Delete {name}?"
  {close}
  text="Every workload, and all that the cluster stores on its machines, is lost for good. The machines can then be used again."
  action={{ name: "Delete cluster", danger: true, run, busy: deleting.busy, disabled: !plan || typed.trim() !== name }}
>
  <TextField label="Type {name} to confirm" bind:value={typed} />
  <label class="row"
    ><input type="checkbox" bind:checked={skipUnreachable}>Skip machines that cannot be reached, and leave them as they
    are</label
  >
  <Failure problem={planning.problem ?? deleting.problem} retry={makePlan} />
  {#if plan}
    <PlanView {plan} />
  {:else if planning.busy}
    <Status look={busy("Looking at every machine")} />
  {/if}
</Modal>
