<!-- @component One saved profile as its author wrote it, and what can be done with it. -->
<script lang="ts">
import { call, desktop } from "$lib/api/client";
import type { SavedProfile } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Menu from "$lib/components/Menu.svelte";
import Modal from "$lib/components/Modal.svelte";
import YamlEditor from "$lib/components/YamlEditor.svelte";
import { Change, Copy, Export, File, Resume, Trash } from "$lib/icons";
import { confirm, note } from "$lib/state/prompts.svelte";
import { attempt, Task } from "$lib/state/tasks.svelte";
import { createFrom, editProfile } from "../editor/session.svelte";

let { saved, select }: { saved: SavedProfile; select: (name: string) => void } = $props();

const name = $derived(saved.profile.name);
const saving = new Task();
let editing = $state<{ text: string; replaces: string }>();

function editText() {
  saving.problem = undefined;
  editing = { text: saved.text, replaces: name };
}

function save(edit: { text: string; replaces: string }) {
  void saving.run(
    () => call("save_profile", { ...edit }),
    ({ profile }) => {
      editing = undefined;
      select(profile.name);
    },
  );
}

async function duplicate() {
  const copy = await attempt("Could not duplicate the profile", () => call("duplicate_profile", { name }));
  if (copy) select(copy.profile.name);
}

async function exportToFile() {
  const path = await attempt("Could not export the profile", () => desktop.exportProfile(name));
  if (path) note(`Saved the profile as ${path}.`);
}

async function remove() {
  const doomed = name;
  const text = "Its text is lost. Clusters that were made from it are not touched.";
  if (await confirm({ title: `Remove the profile ${doomed}?`, text, action: "Remove" })) {
    await attempt("Could not remove the profile", () => call("remove_profile", { name: doomed }));
  }
}
</script>

<section class="content stack" aria-label="Profile {name}">
  <div class="row">
    <h2 class="grow clip">{name}</h2>
    <Button icon={Resume} onclick={() => createFrom(saved.profile)}>Create cluster</Button>
    <Button icon={Change} onclick={() => editProfile(saved)}>Edit</Button>
    <Button icon={File} onclick={editText}>Edit YAML</Button>
    <Menu
      label="More actions"
      items={[
        { name: "Duplicate", icon: Copy, run: duplicate },
        { name: "Export…", icon: Export, run: exportToFile },
        { name: "Remove…", icon: Trash, risky: true, run: remove },
      ]}
    />
  </div>
  <Code text={saved.text} label="the profile" />
</section>

{#if editing}
  {const edit = $derived(editing)}
  <Modal
    wide
    title="Edit {edit.replaces}"
    close={() => (editing = undefined)}
    action={{ name: "Save", run: () => save(edit), busy: saving.busy }}
  >
    <YamlEditor bind:text={editing.text} refusal={saving.problem} />
  </Modal>
{/if}
