<!-- @component The cloud accounts that Slipway keeps, whose each is, and what uses it. -->
<script lang="ts">
import type { AccountUse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Menu from "$lib/components/Menu.svelte";
import When from "$lib/components/When.svelte";
import { Add, Cloud, FromCloud, Key, Search, Trash } from "$lib/icons";
import { listingBackends, providerTitle } from "$lib/state/world.svelte";
import { onCloud } from "../editor/session.svelte";
import { checkAccount, listClusters, removeAccount, replaceAccount, searchAccount } from "./opening.svelte";
import UsedBy from "./UsedBy.svelte";

let { accounts }: { accounts: AccountUse[] } = $props();
</script>

<table class="table" aria-label="Cloud accounts">
  <thead>
    <tr>
      <th>Name</th>
      <th>Used by</th>
      <th>Credentials saved</th>
      <th><span class="unseen">Actions</span></th>
    </tr>
  </thead>
  <tbody>
    {#each accounts as account (account.id)}
      {const { name, provider, owner, endpoint, clusters, profiles } = $derived(account)}
      <tr>
        <td>
          <div class="row identity">
            <Cloud class="muted" />
            <div class="wrap">
              <strong>{name}</strong>
              <p class="small faint">
                {providerTitle(provider)} · {owner?.title ?? "Not checked"}{endpoint ? ` · through ${endpoint}` : ""}
              </p>
            </div>
          </div>
        </td>
        <td><UsedBy {clusters} {profiles} /></td>
        <td class="muted"><When at={account.updatedAt} /></td>
        <td class="actions">
          <div class="row">
            <Button compact aria-label="Check {name}" onclick={() => checkAccount(account)}>Check</Button>
            <Menu
              label="Actions for the account {name}"
              items={[
                { name: "New cluster here", icon: Add, run: () => onCloud(name) },
                ...listingBackends(provider).map((backend) => ({
                  name: `Import from ${backend.title}…`,
                  icon: FromCloud,
                  run: () => listClusters(name, backend),
                })),
                { name: "Find leftovers…", icon: Search, run: () => searchAccount(account) },
                { name: "Replace credentials…", icon: Key, run: () => replaceAccount(account) },
                { name: "Remove…", icon: Trash, risky: true, run: () => removeAccount(account) },
              ]}
            />
          </div>
        </td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
.identity {
  gap: 12px;
  padding: 3px 0;
}
</style>
