<!-- @component One of an installation's secrets: typed, in a file, or a saved password. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import Field from "$lib/components/Field.svelte";
import { live } from "$lib/state/live.svelte";
import type { Draft, SecretKey } from "./draft";
import type { Faults } from "./faults.svelte";

/** `kept`: the cluster has it, so it may be left blank. */
type Props = { secrets: Draft["secrets"]; key: SecretKey; faults: Faults; kept: boolean };
let { secrets = $bindable(), key, faults, kept }: Props = $props();

const KEYS = { hint: "The access key and the secret key, with a colon between them.", example: "ACCESS:SECRET" };
const FIELDS: Record<SecretKey, { label: string; hint?: string; example?: string }> = {
  licence: { label: "Licence" },
  databaseUrl: { label: "Database URL", example: "postgres://user:password@host:5432/database?sslmode=require" },
  fileStoreKeys: { label: "Keys of the file store", ...KEYS },
  backupKeys: { label: "Keys of the backups' bucket", ...KEYS },
};

const { label, hint, example } = $derived(FIELDS[key]);
const value = $derived(secrets[key]);
const credentials = live(() => call("credentials"));
const passwords = $derived(credentials.value?.filter(({ kind }) => kind === "password") ?? []);
const problem = untrack(() => faults).claim(
  () => key,
  () => value === null,
);
let source = $state(untrack(() => value?.source ?? "text"));
const text = $derived(value?.source === "text" ? value.text : value?.source === "file" ? value.path : value?.name);

function set(given = "") {
  if (!given) secrets[key] = null;
  else if (source === "text") secrets[key] = { source, text: given };
  else secrets[key] = source === "file" ? { source, path: given } : { source, name: given };
}
</script>

<Field {label} {hint} problem={problem()}>
  {#snippet children(control)}
    <div class="row">
      {#if source === "credential"}
        <select class="input" {...control} bind:value={() => text ?? "", set}>
          <option value="">{kept ? "As it is" : "Choose one"}</option>
          {#each passwords as { name } (name)}
            <option value={name}>{name}</option>
          {/each}
        </select>
      {:else}
        <input
          class="input mono"
          {...control}
          type={source === "text" ? "password" : "text"}
          placeholder={source === "file" ? "The file's full path" : kept ? "As it is" : example}
          spellcheck="false"
          autocomplete="off"
          bind:value={() => text ?? "", set}
        >
      {/if}
      <select class="input source" aria-label="{label}: from" bind:value={source} onchange={() => set()}>
        <option value="text">Typed here</option>
        <option value="file">From a file</option>
        <option value="credential" disabled={passwords.length === 0}>A saved password</option>
      </select>
    </div>
  {/snippet}
</Field>

<style>
.source {
  flex: none;
  width: 156px;
}
</style>
