<!-- @component The SSH keys and passwords that Slipway keeps, and what uses each. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { CredentialUse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import CopyButton from "$lib/components/CopyButton.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import Menu from "$lib/components/Menu.svelte";
import SecretsNotice from "$lib/components/SecretsNotice.svelte";
import When from "$lib/components/When.svelte";
import { Add, Change, Clusters, File, Key, Password, Trash } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { confirm } from "$lib/state/prompts.svelte";
import { go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import AddCredential from "./AddCredential.svelte";
import RenameCredential from "./RenameCredential.svelte";
import TestCredential from "./TestCredential.svelte";

const credentials = live(() => call("credentials"));
let adding = $state<"file" | "generate">();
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

<Header title="Accounts">
  <Button icon={Key} onclick={() => (adding = "generate")}>Generate a key</Button>
  <Button kind="primary" icon={Add} onclick={() => (adding = "file")}>Add key or password</Button>
</Header>

<Loaded from={credentials}>
  {#snippet children(all)}
    <div class="content stack">
      <SecretsNotice />
      {#if all.length === 0}
        <Empty
          icon={Key}
          title="No keys or passwords yet"
          command="slipway credential add deploy --key ~/.ssh/id_ed25519"
          text="Save what you log in to machines with. Profiles then refer to it by name, and never hold the secret."
        />
      {:else}
        <div class="card">
          <table class="table">
            <thead>
              <tr>
                <th>Name</th>
                <th>Used by</th>
                <th>Added</th>
                <th><span class="unseen">Actions</span></th>
              </tr>
            </thead>
            <tbody>
              {#each all as credential (credential.id)}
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
                  <td>
                    <div class="tags">
                      {#each clusters as name}
                        <button
                          type="button"
                          class="tag row use"
                          title="Cluster"
                          onclick={() => go({ screen: "cluster", name })}
                        >
                          <Clusters />{name}
                        </button>
                      {/each}
                      {#each profiles as name}
                        <button
                          type="button"
                          class="tag row use"
                          title="Profile"
                          onclick={() => go({ screen: "profiles", name })}
                        >
                          <File />{name}
                        </button>
                      {/each}
                      {#if clusters.length + profiles.length === 0}
                        <span class="faint">Nothing</span>
                      {/if}
                    </div>
                  </td>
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
        </div>
      {/if}
    </div>
  {/snippet}
</Loaded>

{#if adding}
  <AddCredential source={adding} close={() => (adding = undefined)} />
{/if}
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
.use {
  gap: 4px;
}
.use :global(svg) {
  width: 12px;
  height: 12px;
}
</style>
