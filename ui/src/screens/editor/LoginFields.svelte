<!-- @component How to log in. Text counts once its field is left, so half a user name is never tried on a machine. -->
<script lang="ts">
import { call, desktop } from "$lib/api/client";
import type { Problem, SshSettings } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Field from "$lib/components/Field.svelte";
import FileField from "$lib/components/FileField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { ChevronDown, ChevronRight } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import AddCredential from "../accounts/AddCredential.svelte";
import { patched } from "./draft";

type Props = { ssh: SshSettings | undefined; inherits?: boolean; problems?: Problem[] };
let { ssh = $bindable(), inherits = false, problems = [] }: Props = $props();

const credentials = live(() => call("credentials"));
const keyFiles = live(() => call("key_files"));
let typingPath = $state(false);
let adding = $state<"file" | "password">();
let badPort = $state(false);
let more = $state(Boolean(ssh?.port || ssh?.jump || ssh?.sudoCredential));

const names = $derived([
  ...new Set([...(credentials.value ?? []).map(({ name }) => name), ssh?.credential ?? []].flat()),
]);
const choice = $derived.by(() => {
  if (ssh?.credential) return `credential:${ssh.credential}`;
  if (typingPath) return "path";
  if (!ssh?.key) return "agent";
  return keyFiles.value?.some(({ path }) => path === ssh?.key) ? `key:${ssh.key}` : "path";
});

const set = (change: SshSettings) => (ssh = patched(ssh, change));
const problemWith = (key: string) => problems.find(({ subject }) => subject?.endsWith(`.${key}`));

function choose(select: HTMLSelectElement) {
  const [, kind, value] = select.value.match(/^([a-z]+):?(.*)$/s) ?? [];
  if (kind === "new") {
    adding = value === "password" ? "password" : "file";
    select.value = choice;
    return;
  }
  typingPath = kind === "path";
  if (typingPath) set({ credential: undefined });
  else set({ key: kind === "key" ? value : undefined, credential: kind === "credential" ? value : undefined });
}

function setPort(text: string) {
  const port = Number(text);
  badPort = text !== "" && !(Number.isInteger(port) && port >= 1 && port <= 65535);
  if (!badPort) set({ port: port || undefined });
}
</script>

<div class="login">
  <TextField
    label="User"
    placeholder={inherits ? "As for all" : "root or sudo user"}
    value={ssh?.user ?? ""}
    problem={problemWith("user")}
    onchange={({ currentTarget }) => set({ user: currentTarget.value.trim() })}
  />
  <Field label="Key or password">
    {#snippet children(control)}
      <select class="input" {...control} value={choice} onchange={({ currentTarget }) => choose(currentTarget)}>
        <option value="agent">{inherits ? "As for all machines" : "Agent and ~/.ssh/config"}</option>
        {#if names.length > 0}
          <optgroup label="Saved in Slipway">
            {#each names as name (name)}
              <option value="credential:{name}">{name}</option>
            {/each}
          </optgroup>
        {/if}
        {#if keyFiles.value?.length}
          <optgroup label="Found in ~/.ssh">
            {#each keyFiles.value as { path } (path)}
              <option value="key:{path}">{path.split(/[\\/]/).at(-1)}</option>
            {/each}
          </optgroup>
        {/if}
        <option value="path">Another key file</option>
        <option value="new:key">Save a key in Slipway…</option>
        <option value="new:password">Use a password…</option>
      </select>
    {/snippet}
  </Field>
  <Button kind="quiet" icon={more ? ChevronDown : ChevronRight} aria-expanded={more} onclick={() => (more = !more)}
    >More</Button
  >
</div>
{#if choice === "path"}
  <FileField
    label="Key file"
    placeholder="~/.ssh/id_ed25519"
    problem={problemWith("key")}
    pick={desktop.pickKeyFile}
    value={ssh?.key ?? ""}
    settled={(key) => set({ key })}
  />
{/if}
{#if more}
  <div class="fields">
    <TextField
      label="Port"
      mono
      placeholder="22"
      inputmode="numeric"
      value={ssh?.port?.toString() ?? ""}
      problem={badPort ? { cause: "Use 1 to 65535.", remedy: null } : undefined}
      onchange={({ currentTarget }) => setPort(currentTarget.value.trim())}
    />
    <TextField
      label="Jump host"
      mono
      placeholder="user@bastion:22"
      value={ssh?.jump ?? ""}
      problem={problemWith("jump")}
      onchange={({ currentTarget }) => set({ jump: currentTarget.value.trim() })}
    />
    <Field label="sudo password">
      {#snippet children(control)}
        <select
          class="input"
          {...control}
          value={ssh?.sudoCredential ?? ""}
          onchange={({ currentTarget }) => set({ sudoCredential: currentTarget.value })}
        >
          <option value="">{inherits ? "As for all machines" : "Ask if needed"}</option>
          {#each credentials.value?.filter(({ kind }) => kind === "password") ?? [] as { name } (name)}
            <option value={name}>{name}</option>
          {/each}
        </select>
      {/snippet}
    </Field>
  </div>
{/if}

{#if adding}
  <AddCredential
    source={adding}
    close={() => (adding = undefined)}
    added={({ name }) => set({ credential: name, key: undefined })}
  />
{/if}

<style>
.login {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
  align-items: start;
  gap: 12px;
}
.login > :global(button) {
  margin-top: 22px;
  padding: 0 8px 0 4px;
}
</style>
