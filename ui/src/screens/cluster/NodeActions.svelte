<!-- @component Rebuilding, replacing and removing a node. Each ends in a plan. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Problem, Profile } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Rebuild, Retry, Trash } from "$lib/icons";
import { attempt } from "$lib/state/tasks.svelte";
import { rebuild } from "../care/begin.svelte";
import { removeHost, replaceHost } from "../editor/draft";
import { editCluster } from "../editor/session.svelte";

let { cluster, node }: { cluster: string; node: string } = $props();

let replacing = $state(false);
let typed = $state("");
let problem = $state.raw<Pick<Problem, "cause" | "remedy">>();

async function edit(change: (profile: Profile, address: string) => void) {
  const address = await attempt(`Could not edit ${node}`, () => call("node_address", { name: cluster, node }));
  if (address) await editCluster(cluster, (profile) => change(profile, address));
}

async function replace() {
  const pasted = await attempt("Could not read the address", () => call("parse_addresses", { text: typed }));
  const [host, ...more] = pasted?.hosts ?? [];
  if (host && more.length === 0) await edit((profile, address) => replaceHost(profile, address, host));
  else problem = pasted?.problems[0] ?? { cause: "Give one machine's address.", remedy: null };
}
</script>

<div class="fields actions">
  <Button compact icon={Rebuild} onclick={() => rebuild(cluster, node)}>Rebuild…</Button>
  <Button compact icon={Retry} onclick={() => (replacing = true)}>Replace…</Button>
  <Button compact icon={Trash} onclick={() => edit(removeHost)}>Remove…</Button>
</div>

{#if replacing}
  <Modal
    title="Replace {node}"
    text="The new machine takes its pool and role. The old one need not answer. You will see the plan first."
    close={() => (replacing = false)}
    action={{ name: "Continue", run: replace }}
  >
    <TextField label="Address of the new machine" mono {problem} bind:value={typed} />
  </Modal>
{/if}

<style>
.actions {
  gap: 8px;
}
.actions > :global(.button) {
  gap: 4px;
  padding: 0;
}
</style>
