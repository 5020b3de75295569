<!-- @component What adopting takes, and the name by which the machines are recognised. -->
<script lang="ts">
import { tick } from "svelte";
import Button from "$lib/components/Button.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Folder } from "$lib/icons";
import { problemsAt } from "./draft";
import { NAME_TAKEN, openProfileFile, type Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const problem = $derived(session.profile.name ? problemsAt(session.problems, "name")[0] : undefined);

async function rename(name: string) {
  session.profile.name = name;
  // The probes learn of the new name from an effect.
  await tick();
  session.probes.again(() => true);
}
</script>

<section class="card padded stack">
  <div class="row">
    <h2 class="grow">A cluster that Slipway made elsewhere</h2>
    <Button compact icon={Folder} onclick={() => openProfileFile("adopt")}>Open its profile…</Button>
  </div>
  <p class="small muted">
    Open its profile, or give its name and all of its machines with their roles. Adopting changes nothing on them.
  </p>
  <TextField
    label="Name of the cluster"
    hint="The name that it was made with. If you are not sure, add a machine: it will say."
    value={session.profile.name}
    problem={session.nameTaken ? NAME_TAKEN : problem}
    onchange={({ currentTarget }) => rename(currentTarget.value.trim())}
  />
</section>
