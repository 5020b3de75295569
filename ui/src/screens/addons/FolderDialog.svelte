<!-- @component Shows a folder of the user's own add-ons in the catalogue. -->
<script lang="ts">
import { call } from "$lib/api/client";
import { asProblem } from "$lib/api/problems";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { takeDrops } from "$lib/state/drops.svelte";
import { Task } from "$lib/state/tasks.svelte";
import type { Catalogue } from "./catalogue.svelte";

let { catalogue, added, close }: { catalogue: Catalogue; added: () => void; close: () => void } = $props();

const task = new Task();
let path = $state("");

takeDrops({ invitation: "Drop the catalogue's folder", take: ([dropped]) => (path = dropped ?? path) });

async function read(): Promise<string> {
  const folder = path.trim();
  if (!/^([/~\\]|[a-z]:)/i.test(folder)) {
    throw { ...asProblem("This is not a full path."), code: "bad-input", remedy: "Give one such as ~/addons." };
  }
  await call("addon_catalogue", { folders: [folder] });
  return folder;
}

const show = () =>
  task.run(read, (folder) => {
    if (!catalogue.folders.includes(folder)) catalogue.browsed = [...catalogue.browsed, folder];
    added();
    close();
  });
</script>

<Modal
  title="Add a catalogue folder"
  text="Its add-ons appear beside Slipway's. The profile names the folder once you add one of them."
  {close}
  action={{ name: "Show its add-ons", run: show, busy: task.busy, disabled: !path.trim() }}
>
  <TextField
    label="Folder"
    mono
    placeholder="~/addons"
    hint="It holds a folder for each add-on, with addon.yaml in it. You can drop it here."
    bind:value={path}
  />
  <Failure problem={task.problem} />
</Modal>
