<!-- @component One mmctl command at a time, run in a server's pod. -->
<script lang="ts">
import { onDestroy } from "svelte";
import { call } from "$lib/api/client";
import type { CommandOutput } from "$lib/api/generated";
import Code from "$lib/components/Code.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Status from "$lib/components/Status.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Task } from "$lib/state/tasks.svelte";
import { bad, good } from "$lib/status";
import { mmctlCommand } from "./command";
import { wordsOf } from "./draft";

let { cluster, name, close }: { cluster: string; name: string; close: () => void } = $props();

const SUGGESTION = "system status";
const task = new Task();
let typed = $state("");
let output = $state.raw<CommandOutput>();
const line = $derived(typed.trim().replace(/^mmctl(\s+|$)/, "") || SUGGESTION);
const words = $derived(wordsOf(line));

function run() {
  const request = { name: cluster, installation: name, line };
  output = undefined;
  void task.run(
    () => call("installation_mmctl", request),
    (result) => (output = result),
  );
}

onDestroy(() => task.abandon());
</script>

<Modal
  wide
  title="Run mmctl on {name}"
  text="It runs at once in a server's pod, as an administrator."
  dismiss="Close"
  {close}
  action={{ name: "Run", run, busy: task.busy, disabled: !words }}
>
  <TextField
    label="Arguments"
    mono
    placeholder={SUGGESTION}
    problem={words ? undefined : { cause: "A quote is not closed.", remedy: null }}
    bind:value={typed}
  />
  <Failure title="It could not be run" problem={task.problem} />
  {#if output}
    <div role="status"><Status look={output.status === 0 ? good("Done") : bad(`Exit status ${output.status}`)} /></div>
    {#if output.stdout || output.stderr}
      <Code text={output.stdout + output.stderr} label="the output" />
    {/if}
  {/if}
  <Command command={mmctlCommand(cluster, name, words ?? [])} />
</Modal>
