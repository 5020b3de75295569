<!-- @component The account dialog that is open, if any. It lives in the frame, so that any screen can open it. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import Modal from "$lib/components/Modal.svelte";
import { Add, Cloud } from "$lib/icons";
import { accountsOf, providers, providerTitle } from "$lib/state/world.svelte";
import ListedDialog from "../import/ListedDialog.svelte";
import AccountForm from "./AccountForm.svelte";
import CheckAccount from "./CheckAccount.svelte";
import Leftovers from "./Leftovers.svelte";
import { addAccount, close, opened, type Use } from "./opening.svelte";
import ProviderTiles from "./ProviderTiles.svelte";

function pick(account: string, use: Use) {
  close();
  use(account);
}
</script>

<!-- A keyed list of one: a dialog that is closing keeps its own account while its last calls finish. -->
{#each [opened() ?? []].flat() as dialog (dialog)}
  {const use = dialog.use}
  {#if dialog.kind === "pick"}
    <Modal title="Which {providerTitle(dialog.provider)} account?" {close}>
      <div class="card divided">
        {#each accountsOf(dialog.provider) as { name, owner } (name)}
          <button type="button" class="row account" onclick={() => pick(name, dialog.use)}>
            <Cloud class="muted" /><strong class="grow clip">{name}</strong>
            <span class="small muted clip">{owner?.title ?? ""}</span>
          </button>
        {/each}
      </div>
      <div><Button icon={Add} onclick={() => addAccount({ provider: dialog.provider, use })}>Add another…</Button></div>
    </Modal>
  {:else if dialog.kind === "check"}
    <CheckAccount account={dialog.account} {use} />
  {:else if dialog.kind === "clusters"}
    <ListedDialog account={dialog.name} backend={dialog.backend} {close} />
  {:else if dialog.kind === "search"}
    <Leftovers account={dialog.account.name} />
  {:else}
    {const replacing = dialog.kind === "add" ? undefined : dialog.account}
    {const wanted = dialog.kind === "add" ? dialog.provider : dialog.account.provider}
    {const provider = $derived(providers.value?.find(({ id }) => id === wanted))}
    {#if provider}
      <AccountForm {provider} {replacing} {use} />
    {:else}
      <Modal wide title="Add a cloud account" text="Which provider is it with?" {close}>
        <Loaded from={providers}
          ><ProviderTiles forPools={use !== undefined} choose={(provider) => addAccount({ provider, use })} /></Loaded
        >
      </Modal>
    {/if}
  {/if}
{/each}

<style>
.account {
  width: 100%;
  padding: 10px 14px;
}
.account strong {
  flex-basis: auto;
}
.account:hover {
  background: var(--hover);
}
</style>
