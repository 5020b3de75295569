<!-- @component What deleting would destroy and leave, and the cluster's name typed to agree. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Plan } from "$lib/api/generated";
import { isMachineless, isNested, isSpecial } from "$lib/backends";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import PlanView from "$lib/components/PlanView.svelte";
import Status from "$lib/components/Status.svelte";
import TextField from "$lib/components/TextField.svelte";
import { commandLine, count } from "$lib/format";
import { Warning } from "$lib/icons";
import { follow } from "$lib/operations";
import { live } from "$lib/state/live.svelte";
import { Task } from "$lib/state/tasks.svelte";
import { backendOf, guestsOf } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import { isOnCloud, lookingAt, machinesOf } from "../editor/draft";
import GuestLinks from "../tenants/GuestLinks.svelte";

let { name, close }: { name: string; close: () => void } = $props();

const planning = new Task();
const deleting = new Task();
const profile = live(() => call("cluster_profile", { name }));
const deletion = $state({ skipUnreachable: false, deleteVolumes: false });
let typed = $state("");
let plan = $state.raw<Plan>();

const backend = $derived(backendOf(profile.value ?? {}));
const guests = $derived(guestsOf(name));
const isHost = $derived(guests.length > 0);
const onCloud = $derived(profile.value?.pools.some(isOnCloud));
const hasOwn = $derived(!profile.value || machinesOf(profile.value).length > 0);
const flags = $derived([
  ...(deletion.skipUnreachable ? ["--skip-unreachable"] : []),
  ...(deletion.deleteVolumes ? ["--delete-volumes"] : []),
]);
const text = $derived(
  [
    isNested(backend)
      ? "Every workload and object is lost for good. The host and its other tenants stay as they are."
      : `Every workload, and all that the cluster stores${profile.value?.ack ? "" : " on its machines"}, is lost for good.`,
    onCloud && "What Slipway made on the cloud is deleted, and nothing else there.",
    hasOwn && `${onCloud ? "Your own" : "The"} machines can then be used again.`,
  ]
    .filter(Boolean)
    .join(" "),
);

function makePlan() {
  plan = undefined;
  planning.problem = deleting.problem = undefined;
  if (isHost) return planning.abandon();
  void planning.run(
    () => call("plan_deletion", { name, deletion: { ...deletion } }),
    (made) => (plan = made),
  );
}

$effect(() => {
  void [flags, isHost];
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
  {#if isHost}
    <Notice tone="warn" icon={Warning} title="It runs or manages {count(guests.length, "cluster")}">
      <p>Delete or forget each of them first.</p>
      <GuestLinks {guests} leaving={close} />
    </Notice>
  {/if}
  <TextField disabled={isHost} label="Type {name} to confirm" bind:value={typed} />
  {#if onCloud || isMachineless(backend)}
    <div>
      <label class="row"><input type="checkbox" bind:checked={deletion.deleteVolumes}>Delete the volumes too</label>
      <p class="small muted hint">
        {isNested(backend)
          ? "The host's volumes behind its volume claims, with their data. Those that stay may cost money."
          : "The cloud disks of its volume claims, with their data. Those that stay go on costing money."}
      </p>
    </div>
  {/if}
  {#if hasOwn}
    <label class="row"
      ><input type="checkbox" bind:checked={deletion.skipUnreachable}>Skip machines that cannot be reached, and leave
      them as they are</label
    >
  {:else if isSpecial(backend) && (planning.problem || deletion.skipUnreachable)}
    <div>
      <label class="row"
        ><input type="checkbox" bind:checked={deletion.skipUnreachable}>Skip what cannot be reached, and leave it as it
        is</label
      >
      <p class="small muted hint">
        The plan lists what stays.
        {isNested(backend) ? "It keeps its share of the host" : "It goes on costing money"} until you remove it
        yourself.
      </p>
    </div>
  {/if}
  <Failure problem={planning.problem ?? deleting.problem} retry={makePlan} />
  {#if plan}
    <PlanView {plan} />
  {:else if planning.busy && !isHost}
    <Status look={busy(profile.value ? lookingAt(profile.value) : "Looking at the cluster")} />
  {/if}
  <Command command={commandLine("slipway", "delete", name, ...flags)} />
</Modal>

<style>
.hint {
  padding-left: 22px;
}
</style>
