<!-- @component What deleting would destroy and leave, and the cluster's name typed to agree. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Plan } from "$lib/api/generated";
import { isDelegated } from "$lib/backends";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import PlanView from "$lib/components/PlanView.svelte";
import Status from "$lib/components/Status.svelte";
import TextField from "$lib/components/TextField.svelte";
import { commandLine } from "$lib/format";
import { follow } from "$lib/operations";
import { live } from "$lib/state/live.svelte";
import { Task } from "$lib/state/tasks.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import { isOnCloud, machinesOf } from "../editor/draft";

let { name, close }: { name: string; close: () => void } = $props();

const planning = new Task();
const deleting = new Task();
const profile = live(() => call("cluster_profile", { name }));
const deletion = $state({ skipUnreachable: false, deleteVolumes: false });
let typed = $state("");
let plan = $state.raw<Plan>();

const onCloud = $derived(profile.value?.pools.some(isOnCloud));
const hasOwn = $derived(!profile.value || machinesOf(profile.value).length > 0);
const flags = $derived([
  ...(deletion.skipUnreachable ? ["--skip-unreachable"] : []),
  ...(deletion.deleteVolumes ? ["--delete-volumes"] : []),
]);
const text = $derived(
  [
    "Every workload, and all that the cluster stores on its machines, is lost for good.",
    onCloud && "What Slipway made on the cloud is deleted, and nothing else there.",
    hasOwn && `${onCloud ? "Your own" : "The"} machines can then be used again.`,
  ]
    .filter(Boolean)
    .join(" "),
);

function makePlan() {
  plan = undefined;
  deleting.problem = undefined;
  void planning.run(
    () => call("plan_deletion", { name, deletion: { ...deletion } }),
    (made) => (plan = made),
  );
}

$effect(() => {
  void flags;
  untrack(makePlan);
});

const run = () =>
  deleting.run(
    () => call("start_deletion", { name, deletion: { ...deletion }, approved: plan?.changes ?? [] }),
    follow,
  );
</script>

<Modal
  wide
  title="Delete {name}?"
  {close}
  {text}
  action={{ name: "Delete cluster", danger: true, run, busy: deleting.busy, disabled: !plan || typed.trim() !== name }}
>
  <TextField label="Type {name} to confirm" bind:value={typed} />
  {#if onCloud}
    <div>
      <label class="row"><input type="checkbox" bind:checked={deletion.deleteVolumes}>Delete the volumes too</label>
      <p class="small muted hint">
        The cloud disks of its volume claims, with their data. Those that stay go on costing money.
      </p>
    </div>
  {/if}
  {#if hasOwn}
    <label class="row"
      ><input type="checkbox" bind:checked={deletion.skipUnreachable}>Skip machines that cannot be reached, and leave
      them as they are</label
    >
  {:else if profile.value && isDelegated(backendOf(profile.value)) && (planning.problem || deletion.skipUnreachable)}
    <div>
      <label class="row"
        ><input type="checkbox" bind:checked={deletion.skipUnreachable}>Skip what cannot be reached, and leave it as it
        is</label
      >
      <p class="small muted hint">The plan lists what stays. It goes on costing money until you remove it yourself.</p>
    </div>
  {/if}
  <Failure problem={planning.problem ?? deleting.problem} retry={makePlan} />
  {#if plan}
    <PlanView {plan} />
  {:else if planning.busy}
    <Status look={busy(onCloud ? "Looking at the cloud" : "Looking at every machine")} />
  {/if}
  <Command command={commandLine("slipway", "delete", name, ...flags)} />
</Modal>

<style>
.hint {
  padding-left: 22px;
}
</style>
