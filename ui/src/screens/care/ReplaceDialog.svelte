<!-- @component Replaces a machine: on a cloud with a new one, and otherwise with one that the user names. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import type { Problem } from "$lib/api/generated";
import { isDelegated } from "$lib/backends";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { isOnCloud, machinesOf, replaceHost } from "../editor/draft";
import { editCluster } from "../editor/session.svelte";
import TaskDialog from "./TaskDialog.svelte";

let { name, machine, close }: { name: string; machine: string; close: () => void } = $props();

let typed = $state("");
let problem = $state.raw<Pick<Problem, "cause" | "remedy">>();

let found = $state.raw<{ address: string; made: boolean }>();

onMount(async () => {
  found = await attempt(`Could not edit ${machine}`, async () => {
    const profile = await call("cluster_profile", { name });
    // Such a backend knows its machines by their nodes' names alone.
    if (isDelegated(backendOf(profile))) return { address: machine, made: true };
    const address = await call("node_address", { name, node: machine });
    const own = machinesOf(profile).some((host) => host.address === address);
    return { address, made: !own && profile.pools.some(isOnCloud) };
  });
  if (!found) close();
});

async function replace(address: string) {
  const pasted = await attempt("Could not read the address", () => call("parse_addresses", { text: typed }));
  const [host, ...more] = pasted?.hosts ?? [];
  if (!host || more.length > 0) {
    problem = pasted?.problems[0] ?? { cause: "Give one machine's address.", remedy: null };
    return;
  }
  await editCluster(name, (profile) => replaceHost(profile, address, host));
}
</script>

{#if found?.made}
  <TaskDialog
    {name}
    {close}
    task={{ kind: "rotate", only: [found.address], batch: null }}
    title="Replace {machine}?"
    text="A new machine is made in its pool. The old one is deleted with its disk, and need not answer."
    action={{ name: "Replace machine", danger: true }}
  />
{:else if found}
  {const address = $derived(found.address)}
  <Modal
    title="Replace {machine}"
    text="The new machine takes its pool and role. The old one need not answer. You will see the plan first."
    {close}
    action={{ name: "Continue", run: () => replace(address) }}
  >
    <TextField label="Address of the new machine" mono {problem} bind:value={typed} />
  </Modal>
{/if}
