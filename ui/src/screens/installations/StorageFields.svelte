<!-- @component Where an installation keeps its database and its files. Neither kind nor size can change later. -->
<script lang="ts">
import CheckField from "$lib/components/CheckField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import BucketFields from "./BucketFields.svelte";
import { type Draft, NO_BUCKET } from "./draft";
import type { Faults } from "./faults.svelte";
import Line from "./Line.svelte";
import SecretField from "./SecretField.svelte";
import { DATABASES, FILE_STORES } from "./words";

/** `storage` is what a new volume starts with. */
type Props = { draft: Draft; faults: Faults; exists: boolean; storage: string };
let { draft = $bindable(), faults, exists, storage }: Props = $props();

const optionsOf = (names: Record<string, string>) => Object.entries(names).map(([value, name]) => ({ value, name }));

function setDatabase(kind?: string) {
  draft.settings.database = kind === "mysql-operator" ? { kind, storage } : { kind: "postgres" };
}

function setFileStore(kind?: string) {
  if (kind === "s3") draft.settings.fileStore = { kind, bucket: { ...NO_BUCKET } };
  else if (kind === "minio-operator") draft.settings.fileStore = { kind, storage };
  else draft.settings.fileStore = { kind: "volume", storage, shared: false };
}
</script>

<div class="pairs">
  <SelectField
    label="Database"
    disabled={exists}
    hint={draft.settings.database.kind === "mysql-operator" ? "For Mattermost 10 and older." : undefined}
    options={optionsOf(DATABASES)}
    value={draft.settings.database.kind}
    set={setDatabase}
  />
  {#if draft.settings.database.kind === "mysql-operator"}
    <Line
      {faults}
      path="database.storage"
      label="Room for the database"
      disabled={exists}
      bind:value={draft.settings.database.storage}
    />
  {/if}
</div>
{#if draft.settings.database.kind === "postgres"}
  <SecretField key="databaseUrl" {faults} kept={exists} bind:secrets={draft.secrets} />
{/if}
<div class="pairs">
  <SelectField
    label="File store"
    disabled={exists}
    options={optionsOf(FILE_STORES)}
    value={draft.settings.fileStore.kind}
    set={setFileStore}
  />
  {#if draft.settings.fileStore.kind !== "s3"}
    <Line
      {faults}
      path="fileStore.storage"
      label="Room for files"
      disabled={exists}
      bind:value={draft.settings.fileStore.storage}
    />
  {/if}
</div>
{#if draft.settings.fileStore.kind === "s3"}
  <BucketFields {faults} path="fileStore.bucket" bind:bucket={draft.settings.fileStore.bucket} />
  <SecretField key="fileStoreKeys" {faults} kept={exists} bind:secrets={draft.secrets} />
{:else if draft.settings.fileStore.kind === "volume"}
  <CheckField
    label="Several pods share the volume"
    hint="A size with more than one pod needs this, and a storage class that offers ReadWriteMany."
    disabled={exists}
    bind:checked={draft.settings.fileStore.shared}
  />
{/if}
