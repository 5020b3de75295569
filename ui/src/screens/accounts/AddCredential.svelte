<!-- @component Saves a key from a file or from text, a new key, or a password. -->
<script lang="ts">
import { call, desktop } from "$lib/api/client";
import type { Credential, NewCredential } from "$lib/api/generated";
import Code from "$lib/components/Code.svelte";
import Failure from "$lib/components/Failure.svelte";
import Field from "$lib/components/Field.svelte";
import FileField from "$lib/components/FileField.svelte";
import Modal from "$lib/components/Modal.svelte";
import Segments from "$lib/components/Segments.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Task } from "$lib/state/tasks.svelte";

const SOURCES = { file: "Key file", text: "Paste a key", generate: "Generate", password: "Password" };

type Props = { source: keyof typeof SOURCES; close: () => void; added?: (credential: Credential) => void };
let { source, close, added }: Props = $props();

const task = new Task();
const form = $state({ name: "", path: "", text: "", passphrase: "", password: "" });
let generated = $state<string | null>(null);

const complete = $derived(
  form.name.trim() && { file: form.path, text: form.text, password: form.password, generate: true }[source],
);

function request(): NewCredential {
  const passphrase = form.passphrase || null;
  if (source === "file") return { source: "key-file", path: form.path.trim(), passphrase };
  if (source === "text") return { source: "key-text", text: form.text, passphrase };
  return source === "password" ? { source, password: form.password } : { source };
}

const save = () =>
  task.run(
    () => call("add_credential", { name: form.name.trim(), new: request() }),
    (credential) => {
      added?.(credential);
      if (source === "generate") generated = credential.publicKey;
      else close();
    },
  );
</script>

{#if generated}
  <Modal
    title="The key is saved"
    text="Add this line to ~/.ssh/authorized_keys on each machine."
    dismiss="Done"
    {close}
  >
    <Code text={generated} label="the public key" />
  </Modal>
{:else}
  <Modal
    title="Add a key or password"
    text="It is kept in this computer's keyring or in the vault, never as plain text."
    {close}
    action={{ name: source === "generate" ? "Generate key" : "Save", run: save, busy: task.busy, disabled: !complete }}
  >
    <TextField label="Name" placeholder="deploy" bind:value={form.name} />
    <div><Segments label="Kind" options={SOURCES} bind:value={source} /></div>
    {#if source === "password"}
      <TextField label="Password" type="password" hint="For logging in, or for sudo." bind:value={form.password} />
    {:else if source === "generate"}
      <p class="muted">Slipway makes an Ed25519 key, and shows you the public half to put on your machines.</p>
    {:else}
      {#if source === "file"}
        <FileField
          label="Private key file"
          placeholder="~/.ssh/id_ed25519"
          pick={desktop.pickKeyFile}
          bind:value={form.path}
        />
      {:else}
        <Field label="Private key">
          {#snippet children(control)}
            <textarea class="input mono" {...control} rows="6" spellcheck="false" bind:value={form.text}></textarea>
          {/snippet}
        </Field>
      {/if}
      <TextField label="Passphrase" type="password" hint="Only if the key has one." bind:value={form.passphrase} />
    {/if}
    <Failure problem={task.problem} />
  </Modal>
{/if}
