<!-- @component Gives a credential another name. -->
<script lang="ts">
import { call } from "$lib/api/client";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Task } from "$lib/state/tasks.svelte";

let { name, close }: { name: string; close: () => void } = $props();

const task = new Task();
let to = $derived(name);
const run = () => task.run(() => call("rename_credential", { name, to: to.trim() }), close);
</script>

<Modal
  title="Rename {name}"
  text="Clusters and saved profiles that use it follow. Exported files do not."
  {close}
  action={{ name: "Rename", run, busy: task.busy, disabled: ["", name].includes(to.trim()) }}
>
  <TextField label="New name" bind:value={to} />
  <Failure problem={task.problem} />
</Modal>
