<!-- @component A tile for each backend that leaves the making of machines to another system, or needs none. -->
<script lang="ts">
import type { BackendInfo } from "$lib/api/generated";
import { isSpecial } from "$lib/backends";
import PreviewTag from "$lib/components/PreviewTag.svelte";
import { accountsOf, backends, clusterNames } from "$lib/state/world.svelte";
import { backendIcon } from "$lib/status";

let { choose }: { choose: (backend: BackendInfo) => void } = $props();

const hasPlace = ({ provider }: BackendInfo) => (provider ? accountsOf(provider) : clusterNames()).length > 0;
</script>

<div class="tiles">
  {#each backends.value?.filter((each) => each.creates && isSpecial(each)) ?? [] as backend (backend.kind)}
    {const Glyph = $derived(backendIcon(backend))}
    <button type="button" class="card" data-tone={hasPlace(backend) ? "busy" : "plain"} onclick={() => choose(backend)}>
      <span class="row heading">
        <span class="emblem"><Glyph /></span>
        <strong class="grow clip">{backend.title}</strong>
        <PreviewTag {backend} />
      </span>
      <span class="small muted">{backend.summary}</span>
    </button>
  {/each}
</div>

<style>
.tiles {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 8px var(--tile-gap, 8px);
}
button {
  display: flex;
  flex-direction: column;
  gap: 6px;
  padding: 8px 10px 9px;
}
button:hover {
  border-color: var(--accent);
}
.heading {
  gap: 10px;
  width: 100%;
}
</style>
