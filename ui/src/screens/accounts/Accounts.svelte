<!-- @component What Slipway signs in with: cloud accounts, and SSH keys and passwords. -->
<script lang="ts">
import { call } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import SecretsNotice from "$lib/components/SecretsNotice.svelte";
import { Add, Cloud, Key } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { accounts } from "$lib/state/world.svelte";
import AddCredential from "./AddCredential.svelte";
import CloudAccounts from "./CloudAccounts.svelte";
import Credentials from "./Credentials.svelte";
import { addAccount } from "./opening.svelte";

const credentials = live(() => call("credentials"));
let adding = $state<"file" | "generate">();
</script>

<Header title="Accounts">
  <Button icon={Key} onclick={() => (adding = "generate")}>Generate a key</Button>
  <Button icon={Add} onclick={() => (adding = "file")}>Add key or password</Button>
  <Button kind="primary" icon={Cloud} onclick={() => addAccount()}>Add cloud account</Button>
</Header>

<div class="content stack">
  <SecretsNotice />
  <h2>Cloud accounts</h2>
  <div class="card">
    <Loaded from={accounts}>
      {#snippet children(all)}
        {#if all.length === 0}
          <Empty
            compact
            icon={Cloud}
            title="No cloud accounts yet"
            command="slipway account add NAME --provider PROVIDER --from FILE"
            text="With one, Slipway makes the network and the machines too, and shows their price first."
          />
        {:else}
          <CloudAccounts accounts={all} />
        {/if}
      {/snippet}
    </Loaded>
  </div>
  <h2>SSH keys and passwords</h2>
  <div class="card">
    <Loaded from={credentials}>
      {#snippet children(all)}
        {#if all.length === 0}
          <Empty
            compact
            icon={Key}
            title="No keys or passwords yet"
            command="slipway credential add deploy --key ~/.ssh/id_ed25519"
            text="Save what you log in to machines with. Profiles then refer to it by name, and never hold the secret."
          />
        {:else}
          <Credentials credentials={all} />
        {/if}
      {/snippet}
    </Loaded>
  </div>
</div>

{#if adding}
  <AddCredential source={adding} close={() => (adding = undefined)} />
{/if}

<style>
.card {
  flex: none;
  margin-bottom: 12px;
}
/* So that the two tables' columns line up. */
.card :global(th:first-child) {
  width: 48%;
}
.card :global(th:nth-child(3)) {
  width: 140px;
}
.card :global(.actions .row) {
  min-width: 116px;
}
</style>
