<!-- @component Saves a password, a token or the like for a form that needs one. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { freeName } from "$lib/format";
import { Task } from "$lib/state/tasks.svelte";

type Props = { label: string; suggested: string; taken: string[]; added: (name: string) => void; close: () => void };
let { label, suggested, taken, added, close }: Props = $props();

const task = new Task();
let name = $state(
  untrack(() =>
    freeName(
      suggested
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "secret",
      taken,
    ),
  ),
);
let password = $state("");

const save = () =>
  task.run(
    () => call("add_credential", { name: name.trim(), new: { source: "password", password } }),
    (credential) => {
      added(credential.name);
      close();
    },
  );
</script>

<Modal
  title="Save a secret"
  text="It is kept in this computer's keyring or in the vault, never as plain text."
  {close}
  action={{ name: "Save", run: save, busy: task.busy, disabled: !name.trim() || !password }}
>
  <TextField {label} type="password" bind:value={password} />
  <TextField label="Save as" hint="It is listed under Accounts by this name." bind:value={name} />
  <Failure problem={task.problem} />
</Modal>
