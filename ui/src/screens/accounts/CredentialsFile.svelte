<!-- @component A file of credentials, chosen, dropped or pasted, and which of its accounts to take. -->
<script lang="ts">
import { onDestroy, onMount } from "svelte";
import { call, desktop } from "$lib/api/client";
import type { AccountEntry, AccountFile, ProviderInfo } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Prose from "$lib/components/Prose.svelte";
import { count } from "$lib/format";
import { File, Folder, Terminal } from "$lib/icons";
import { takeDrops } from "$lib/state/drops.svelte";
import { Live } from "$lib/state/live.svelte";
import { attempt, Task } from "$lib/state/tasks.svelte";
import { type Form, obviousEntry } from "./request";

let { provider, form = $bindable() }: { provider: ProviderInfo; form: Form } = $props();

const id = $props.id();
const reading = new Task();
const usual = new Live(() => call("account_files", { provider: provider.id }));
let entries = $state.raw<AccountEntry[]>();

const offered = $derived(usual.value?.filter((path) => form.file?.kind !== "file" || path !== form.file.path) ?? []);

function read(file: AccountFile) {
  entries = undefined;
  Object.assign(form, { way: "file", file, entry: undefined, allowed: undefined });
  void reading.run(
    () => call("read_accounts", { provider: provider.id, file }),
    (found) => {
      entries = found;
      form.entry = obviousEntry(found);
    },
  );
}

async function browse() {
  const path = await attempt("Could not choose a file", desktop.pickAccountFile);
  if (path) read({ kind: "file", path });
}

/** The text holds secrets, so it is never shown. */
function paste(event: ClipboardEvent) {
  event.preventDefault();
  const text = event.clipboardData?.getData("text/plain");
  if (text) read({ kind: "text", text });
}

takeDrops({ invitation: "Drop the file of credentials", take: ([path]) => path && read({ kind: "file", path }) });
onMount(() => void usual.refresh());
onDestroy(() => reading.abandon());
</script>

{#if form.way === "file"}
  <div class="stack source">
    <div class="row">
      <input
        class="input grow"
        aria-label="Paste credentials"
        placeholder="Paste the file's text here, or drop it on the window"
        autocomplete="off"
        onpaste={paste}
        oninput={(event) => (event.currentTarget.value = "")}
      >
      <Button icon={Folder} onclick={browse}>Choose a file</Button>
    </div>
    <p class="small faint"><Prose text={provider.files} /></p>
  </div>
  {#if offered.length > 0}
    <ul class="card divided" aria-label="Files on this computer">
      {#each offered as path (path)}
        <li class="row usual">
          <File class="muted" /><code class="grow wrap">{path}</code>
          <Button compact aria-label="Read {path}" onclick={() => read({ kind: "file", path })}>Read</Button>
        </li>
      {/each}
    </ul>
  {/if}
  <Failure problem={reading.problem} />
  {#if entries && form.file}
    <h3 class="wrap">
      {count(entries.length, "account")} in {form.file.kind === "file" ? form.file.path : "the pasted text"}
    </h3>
    {#if entries.length > 0}
      <div class="card divided entries" role="radiogroup" aria-label="Accounts in the file">
        {#each entries as entry}
          <div class="entry">
            <label class="row">
              <input
                type="radio"
                name={id}
                aria-label={entry.name}
                disabled={entry.problem !== null}
                checked={entry.name === form.entry?.name && !entry.problem}
                onchange={() => (form.entry = entry)}
              >
              <strong class={["grow wrap", { muted: entry.problem }]}>{entry.name}</strong>
              {#if entry.problem}
                <span class="tag">Cannot be used</span>
              {:else if entry.runs}
                <span class="tag">Runs a command</span>
              {/if}
            </label>
            {#if entry.problem}
              <div class="small why"><ProblemList problems={[entry.problem]} showSubjects={false} /></div>
            {/if}
          </div>
        {/each}
      </div>
    {/if}
  {/if}
  {#if form.entry?.runs}
    {const line = $derived(form.entry.runs)}
    <Notice tone={form.allowed === line ? "plain" : "warn"} icon={Terminal} title="Its credentials come from a command">
      <code>{line}</code>
      <label class="row">
        <input
          type="checkbox"
          checked={form.allowed === line}
          onchange={({ currentTarget }) => (form.allowed = currentTarget.checked ? line : undefined)}
        >Let Slipway run this as me, whenever it needs them
      </label>
    </Notice>
  {/if}
  {#if form.entry?.missing.length}
    <h3>The file leaves this out</h3>
  {/if}
{/if}

<style>
.source {
  gap: 4px;
}
.usual {
  padding: 5px 5px 5px 12px;
}
.entries {
  max-height: 200px;
  overflow-y: auto;
}
.entry {
  padding: 8px 12px;
}
.why {
  padding-left: 22px;
}
h3 {
  margin-bottom: -6px;
}
</style>
