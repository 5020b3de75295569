<!-- @component Tries a credential on one machine. -->
<script lang="ts">
import { call } from "$lib/api/client";
import { asProblem } from "$lib/api/problems";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Done } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import { patched } from "../editor/draft";

let { name, close }: { name: string; close: () => void } = $props();

const task = new Task();
const form = $state({ address: "", user: "", jump: "" });
let reached = $state<string>();

async function logIn(): Promise<string> {
  reached = undefined;
  const { hosts, problems } = await call("parse_addresses", { text: form.address });
  const [first] = hosts;
  if (!first || hosts.length > 1) throw problems[0] ?? asProblem("Give the address of one machine.");
  const { address, ssh } = typeof first === "string" ? { address: first, ssh: undefined } : first;
  const typed = patched({ credential: name, user: form.user.trim(), jump: form.jump.trim() }, {});
  await call("test_login", { address, ssh: { ...typed, ...ssh } });
  return address;
}
</script>

<Modal
  title="Test {name}"
  text="Slipway logs in and becomes root. It changes nothing."
  dismiss="Close"
  {close}
  action={{
    name: "Log in",
    run: () => task.run(logIn, (address) => (reached = address)),
    busy: task.busy,
    disabled: form.address.trim() === "",
  }}
>
  <TextField label="Address" mono placeholder="192.0.2.11, or host:2222" bind:value={form.address} />
  <div class="fields">
    <TextField label="User" placeholder="root or sudo user" bind:value={form.user} />
    <TextField label="Jump host" mono placeholder="None" bind:value={form.jump} />
  </div>
  <Failure problem={task.problem} />
  {#if reached}
    <Notice tone="good" icon={Done}>Logged in to {reached} and became root.</Notice>
  {/if}
</Modal>
