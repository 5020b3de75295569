<!-- @component Saves a cloud account, or new credentials for one. The provider says which fields there are. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Account, ProviderInfo } from "$lib/api/generated";
import { parts } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Field from "$lib/components/Field.svelte";
import Modal from "$lib/components/Modal.svelte";
import SecretsNotice from "$lib/components/SecretsNotice.svelte";
import Segments from "$lib/components/Segments.svelte";
import TextField from "$lib/components/TextField.svelte";
import { freeName } from "$lib/format";
import { ChevronDown, ChevronRight } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import { accounts } from "$lib/state/world.svelte";
import CredentialsFile from "./CredentialsFile.svelte";
import { checkAccount, close, type Use } from "./opening.svelte";
import { commandOf, type Form, fieldsAsked, requestOf } from "./request";

let { provider, replacing, use }: { provider: ProviderInfo; replacing?: Account; use?: Use } = $props();

const saving = new Task();
const taken = accounts.value?.map((account) => account.name) ?? [];
let name = $state(untrack(() => replacing?.name ?? freeName(provider.id, taken)));
let form = $state<Form>({ way: "file", values: {}, endpoint: untrack(() => replacing?.endpoint ?? "") });
let advanced = $state(untrack(() => form.endpoint !== ""));

const asked = $derived(fieldsAsked(provider, form));
/** With several ways to sign in no field is required, and yet the form cannot stay empty. */
const marksOptional = $derived(asked.some(({ required }) => required));
const request = $derived(requestOf(provider, form));
const problems = $derived(saving.problem ? parts(saving.problem) : []);
const problemWith = (key: string) => problems.find(({ subject }) => subject === key);
const inView = $derived([...asked.map(({ key }) => key), ...(advanced ? ["endpoint"] : [])]);
const others = $derived(problems.filter(({ subject }) => !inView.includes(subject ?? "")));

function save() {
  if (!request) return;
  const wanted = { name: name.trim(), new: $state.snapshot(request) };
  void saving.run(
    () =>
      replacing
        ? call("replace_account", wanted)
        : call("add_account", {
            ...wanted,
            provider: provider.id,
            new: { ...wanted.new, endpoint: wanted.new.endpoint || null },
          }),
    (account) => checkAccount(account, use),
  );
}

function dismiss() {
  saving.abandon();
  close();
}
</script>

<Modal
  wide
  title={replacing ? `Replace the credentials of ${replacing.name}` : `Add an account: ${provider.title}`}
  text={replacing
    ? "Its clusters and profiles use the new ones from now on."
    : "Its credentials are kept in this computer's keyring or in the vault, never as plain text."}
  close={dismiss}
  action={{ name: "Save and check", run: save, busy: saving.busy, disabled: !request || !name.trim() }}
>
  <SecretsNotice />
  <div class="row top">
    {#if !replacing}
      <div class="grow"><TextField label="Name" bind:value={name} /></div>
    {/if}
    <Segments label="Credentials" options={{ file: "From a file", fields: "Type them" }} bind:value={form.way} />
  </div>
  <CredentialsFile {provider} bind:form />
  {#if asked.length > 0}
    <div class="asked">
      {#each asked as { key, label, help, secret, required, long } (key)}
        {const field = $derived({
          label: marksOptional && !required ? `${label} (optional)` : label,
          hint: help,
          problem: problemWith(key),
        })}
        <div class={{ whole: long || asked.length === 1 }}>
          {#if long}
            <Field {...field}>
              {#snippet children(control)}
                <textarea
                  class={["input mono", { secret }]}
                  {...control}
                  rows="3"
                  spellcheck="false"
                  bind:value={form.values[key]}
                ></textarea>
              {/snippet}
            </Field>
          {:else}
            <TextField {...field} mono type={secret ? "password" : "text"} bind:value={form.values[key]} />
          {/if}
        </div>
      {/each}
    </div>
  {/if}
  <div class="fold">
    <Button
      compact
      kind="quiet"
      icon={advanced ? ChevronDown : ChevronRight}
      aria-expanded={advanced}
      onclick={() => (advanced = !advanced)}
      >Advanced</Button
    >
  </div>
  {#if advanced}
    <TextField
      label="Endpoint"
      mono
      placeholder="The provider's own"
      hint="Stands in for all of the provider's services, so the credentials are sent there."
      problem={problemWith("endpoint")}
      bind:value={form.endpoint}
    />
  {/if}
  {#if saving.problem && others.length > 0}
    <div {@attach (notice) => notice.scrollIntoView({ block: "nearest" })}>
      <Failure title="Nothing was saved" problem={{ ...saving.problem, problems: others }} />
    </div>
  {/if}
  {#if request && name.trim()}
    <Command command={commandOf(replacing ? "replace" : "add", name.trim(), provider, form)} />
  {/if}
</Modal>

<style>
.top {
  align-items: flex-end;
  gap: 12px;
}
.top > :global(.segments) {
  margin-bottom: 1px;
}
.asked {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 12px;
}
.whole {
  grid-column: 1 / -1;
}
.secret {
  -webkit-text-security: disc;
}
.fold {
  margin: -4px 0 -4px -9px;
}
</style>
