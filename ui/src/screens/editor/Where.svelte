<!-- @component The first question, which is also all that a first run shows. -->
<script lang="ts">
import type { BackendInfo } from "$lib/api/generated";
import SecretsNotice from "$lib/components/SecretsNotice.svelte";
import { Adopt, File, Folder, FromCloud, Import, Next, Restore, Server } from "$lib/icons";
import { arrowKeys } from "$lib/keyboard";
import { listingBackends, profiles } from "$lib/state/world.svelte";
import { importFromService, withAccountOf } from "../accounts/opening.svelte";
import ProviderTiles from "../accounts/ProviderTiles.svelte";
import { restore } from "../care/begin.svelte";
import { openImport } from "../import/opening.svelte";
import BackendTiles from "./BackendTiles.svelte";
import { extentOf } from "./draft";
import { adoptCluster, createFrom, openProfileFile } from "./session.svelte";

type Props = {
  chooseMachines: () => void;
  chooseNested: () => void;
  chooseAccount: (account: string, backend?: BackendInfo) => void;
};
let { chooseMachines, chooseNested, chooseAccount }: Props = $props();

function chooseBackend(backend: BackendInfo) {
  if (backend.provider) withAccountOf(backend.provider, (account) => chooseAccount(account, backend));
  else chooseNested();
}
</script>

<div class="stack where" {@attach arrowKeys("button")}>
  <header>
    <h2>Where should it run?</h2>
    <p class="muted">Slipway builds a real Kubernetes cluster, and shows you its plan before it changes anything.</p>
  </header>
  <div class="fields">
    <button type="button" class="card tile" data-tone="busy" onclick={chooseMachines} {@attach (tile) => tile.focus()}>
      <span class="badge"><Server /></span>
      <strong>My machines</strong>
      <span class="muted">Linux servers or virtual machines that you reach over SSH. One is enough.</span>
      <span class="row small toned lead">Paste addresses<Next /></span>
    </button>
    <button type="button" class="card tile" data-tone="plain" onclick={() => openProfileFile()}>
      <span class="badge"><Folder /></span>
      <strong>Open a profile</strong>
      <span class="muted">A YAML or JSON file that already says which machines to use, and how.</span>
      <span class="row small toned lead">Choose a file<Next /></span>
    </button>
    <button type="button" class="card tile" data-tone="plain" onclick={openImport}>
      <span class="badge"><Import /></span>
      <strong>Import a kubeconfig</strong>
      <span class="muted">Watch the nodes of any cluster that kubectl can reach, whoever made it.</span>
      <span class="row small toned lead">Choose contexts<Next /></span>
    </button>
  </div>
  <h3>Or on a cloud, where Slipway makes the machines and shows their price first</h3>
  <ProviderTiles forPools choose={(provider) => withAccountOf(provider, chooseAccount)} />
  <h3>Or through a system that you know, or inside a cluster that you have</h3>
  <BackendTiles choose={chooseBackend} />
  {#if profiles.value?.length}
    <h3>Or start from a saved profile</h3>
    <div class="card divided">
      {#each profiles.value as { profile } (profile.name)}
        <button type="button" class="row saved" onclick={() => createFrom(profile)}>
          <File class="muted" /><strong class="grow clip">{profile.name}</strong>
          <span class="small muted">{extentOf(profile)}</span>
        </button>
      {/each}
    </div>
  {/if}
  <h3>Or bring a cluster that you have</h3>
  <div class="card divided">
    {#each listingBackends() as backend (backend.kind)}
      <button type="button" class="row saved" onclick={() => importFromService(backend)}>
        <FromCloud class="muted" /><strong class="grow clip">Import from {backend.title}</strong>
        <span class="small muted">Any of an account's clusters, with no kubeconfig</span>
      </button>
    {/each}
    <button type="button" class="row saved" onclick={adoptCluster}>
      <Adopt class="muted" /><strong class="grow clip">Adopt a cluster</strong>
      <span class="small muted">Slipway made it on another computer</span>
    </button>
    <button type="button" class="row saved" onclick={() => restore()}>
      <Restore class="muted" /><strong class="grow clip">Restore from a backup</strong>
      <span class="small muted">On its own machines, or on new ones</span>
    </button>
  </div>
  <SecretsNotice />
</div>

<style>
.where {
  max-width: 760px;
  margin: 0 auto;
  padding-top: max(0px, 50vh - 480px);
  --tile-gap: 16px;
}
header {
  margin-bottom: 8px;
  text-align: center;
}
h2 {
  margin-bottom: 4px;
  font-size: 26px;
  font-weight: 640;
  letter-spacing: -0.025em;
}
h3 {
  margin: 8px 0 -4px;
}
.fields {
  align-items: stretch;
  gap: 16px;
}
.tile {
  display: flex;
  flex-direction: column;
  align-items: flex-start;
  gap: 4px;
  padding: 16px;
}
.tile:hover {
  border-color: var(--accent);
}
.tile strong {
  font-size: 15px;
}
.badge {
  display: grid;
  place-items: center;
  width: 40px;
  height: 40px;
  margin-bottom: 6px;
  border: 1px solid var(--edge);
  border-radius: 10px;
  background: var(--tint);
  color: var(--tone);
}
.badge :global(svg) {
  width: 20px;
  height: 20px;
}
.lead {
  gap: 4px;
  margin-top: auto;
  padding-top: 8px;
  font-weight: 560;
}
.saved {
  width: 100%;
  padding: 10px 14px;
}
.saved:hover {
  background: var(--hover);
}
</style>
