<!-- @component The draft as YAML, for keys that the form does not show. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import { asProblem } from "$lib/api/problems";
import Modal from "$lib/components/Modal.svelte";
import YamlEditor from "$lib/components/YamlEditor.svelte";
import { attempt, Task } from "$lib/state/tasks.svelte";
import type { Session } from "./session.svelte";

let { session, close }: { session: Session; close: () => void } = $props();
let text = $state<string>();
const task = new Task();

onMount(async () => {
  text = await attempt("Could not write the YAML", () => call("profile_text", { profile: session.snapshot() }));
  if (text === undefined) close();
});

const use = () =>
  task.run(async () => {
    const profile = await call("parse_profile", { text: text ?? "" });
    const { name } = session.profile;
    if ((session.purpose === "update" || session.backup) && profile.name !== name) {
      throw { ...asProblem("A cluster cannot be renamed."), code: "bad-input", remedy: `Keep \`name: ${name}\`.` };
    }
    session.profile = profile;
  }, close);
</script>

{#if text !== undefined}
  <Modal wide title="Edit as YAML" {close} action={{ name: "Use this", run: use, busy: task.busy }}>
    <YamlEditor bind:text refusal={task.problem} />
  </Modal>
{/if}
