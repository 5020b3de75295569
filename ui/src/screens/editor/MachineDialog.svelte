<!-- @component What one machine has of its own: its pool, its address for cluster traffic, and its login. -->
<script lang="ts">
import { untrack } from "svelte";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { editHost, giveRole, type Machine } from "./draft";
import LoginFields from "./LoginFields.svelte";
import type { Session } from "./session.svelte";

let { session, machine, close }: { session: Session; machine: Machine; close: () => void } = $props();

const edits = $state(untrack(() => ({ ssh: machine.ssh, internal: machine.internal ?? "", pool: machine.pool.name })));
const member = $derived(session.members.has(machine.address));

function save() {
  editHost(session.profile, machine.address, { ssh: edits.ssh, internal: edits.internal.trim() });
  if (edits.pool.trim() !== machine.pool.name)
    giveRole(session.profile, machine.address, machine.pool.role, edits.pool.trim());
  close();
}
</script>

<Modal
  wide
  title={machine.address}
  text="Settings for this machine alone."
  {close}
  action={{ name: "Done", run: save }}
>
  <LoginFields inherits bind:ssh={edits.ssh} />
  <div class="fields">
    <TextField
      label="Pool"
      hint="A new name makes a new pool."
      disabled={machine.pool.role !== "worker"}
      bind:value={edits.pool}
    />
    <TextField
      label="Address for cluster traffic"
      mono
      hint="If it is not the one at which SSH reaches it."
      disabled={member}
      bind:value={edits.internal}
    />
  </div>
</Modal>
