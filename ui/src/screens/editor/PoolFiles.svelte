<!-- @component The files that each of a pool's machines gets at its first boot. -->
<script lang="ts">
import type { Pool, PoolFile } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Field from "$lib/components/Field.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Add, Close } from "$lib/icons";
import type { Session } from "./session.svelte";

let { session, pool }: { session: Session; pool: Pool } = $props();

const files = $derived(pool.files ?? []);
const path = $derived(session.pathOf(pool, "files"));
const problemWith = (key: string) => session.problems.find(({ subject }) => subject === key);
const set = (all: PoolFile[]) => (pool.files = all.length > 0 ? all : undefined);
</script>

{#each files as file, index (file)}
  <div class="card stack file">
    <div class="place">
      <TextField
        label="Path"
        mono
        placeholder="/etc/motd"
        problem={problemWith(`${path}[${index}]`)}
        bind:value={file.path}
      />
      <TextField
        label="Permissions"
        mono
        placeholder="0644"
        problem={problemWith(`${path}[${index}].permissions`)}
        value={file.permissions ?? ""}
        onchange={({ currentTarget }) => (file.permissions = currentTarget.value.trim() || undefined)}
      />
      <Button
        kind="quiet"
        icon={Close}
        label="Remove {file.path || "this file"}"
        onclick={() => set(files.toSpliced(index, 1))}
      />
    </div>
    <Field label="Content" hint="It is stored as it is, so it must hold no secret.">
      {#snippet children(control)}
        <textarea class="input mono" rows="4" spellcheck="false" {...control} bind:value={file.content}></textarea>
      {/snippet}
    </Field>
  </div>
{/each}
<Failure problem={problemWith(path)} />
<div>
  <Button compact icon={Add} onclick={() => set([...files, { path: "", content: "" }])}
    >Add a file to {pool.name}</Button
  >
</div>

<style>
.file {
  gap: 8px;
  padding: 10px 12px;
}
.place {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 110px auto;
  align-items: start;
  gap: 12px;
}
.place > :global(.button) {
  margin: 23px -6px 0;
}
</style>
