<!-- @component The SSH keys and passwords that Slipway keeps, and what uses each. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { CredentialUse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import CopyButton from "$lib/components/CopyButton.svelte";
import Menu from "$lib/components/Menu.svelte";
import When from "$lib/components/When.svelte";
import { Change, Key, Password, Trash } from "$lib/icons";
import { confirm } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import RenameCredential from "./RenameCredential.svelte";
import TestCredential from "./TestCredential.svelte";
import UsedBy from "./UsedBy.svelte";

let { credentials }: { credentials: CredentialUse[] } = $props();

let renaming = $state<string>();
let testing = $state<string>();

async function remove({ name, kind, clusters, profiles }: CredentialUse) {
  const items = profiles.map((name) => `The profile ${name}`);
  const secret = kind === "password" ? "password" : "private key";
  const text = `Slipway's copy of the ${secret} is erased for good.${items.length > 0 ? " These use it:" : ""}`;
  // While a cluster uses it the call is refused, and says why: there is nothing to confirm.
  if (clusters.length > 0 || (await confirm({ title: `Remove ${name}?`, text, items, action: "Remove" }))) {
    await attempt(`Could not remove ${name}`, () => call("remove_credential", { name }));
  }
}
</script>

<table class="table" aria-label="Keys and passwords">
  <thead>
    <tr>
      <th>Name</th>
      <th>Used by</th>
      <th>Added</th>
      <th><span class="unseen">Actions</span></th>
    </tr>
  </thead>
  <tbody>
    {#each credentials as credential (credential.id)}
      {const { name, kind, fingerprint, publicKey, clusters, profiles } = $derived(credential)}
      <tr>
        <td>
          <div class="row identity">
            {#if kind === "password"}
              <Password class="muted" />
            {:else}
              <Key class="muted" />
            {/if}
            <div class="wrap">
              <strong>{name}</strong>
              <p class={["small faint", { mono: fingerprint }]}>{fingerprint ?? "Password"}</p>
            </div>
          </div>
        </td>
        <td><UsedBy {clusters} {profiles} /></td>
        <td class="muted"><When at={credential.createdAt} /></td>
        <td class="actions">
          <div class="row">
            {#if publicKey}
              <CopyButton text={publicKey} label="Copy the public key of {name}" />
            {/if}
            <Button compact aria-label="Test {name}" onclick={() => (testing = name)}>Test</Button>
            <Menu
              label="Actions for {name}"
              items={[
                { name: "Rename…", icon: Change, run: () => (renaming = name) },
                { name: "Remove…", icon: Trash, risky: true, run: () => remove(credential) },
              ]}
            />
          </div>
        </td>
      </tr>
    {/each}
  </tbody>
</table>

{#if renaming}
  <RenameCredential name={renaming} close={() => (renaming = undefined)} />
{/if}
{#if testing}
  <TestCredential name={testing} close={() => (testing = undefined)} />
{/if}

<style>
.identity {
  gap: 12px;
  padding: 3px 0;
}
.mono {
  font-size: 11px;
  white-space: nowrap;
}
</style>
