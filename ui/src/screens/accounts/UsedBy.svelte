<!-- @component The clusters and saved profiles that use something, each a way there. -->
<script lang="ts">
import { Clusters, File } from "$lib/icons";
import { go } from "$lib/state/router.svelte";

let { clusters, profiles }: { clusters: string[]; profiles: string[] } = $props();
</script>

<div class="tags">
  {#each clusters as name}
    <button type="button" class="tag row" title="Cluster" onclick={() => go({ screen: "cluster", name })}>
      <Clusters />{name}
    </button>
  {/each}
  {#each profiles as name}
    <button type="button" class="tag row" title="Profile" onclick={() => go({ screen: "profiles", name })}>
      <File />{name}
    </button>
  {/each}
  {#if clusters.length + profiles.length === 0}
    <span class="faint">Nothing</span>
  {/if}
</div>

<style>
button {
  gap: 4px;
}
button :global(svg) {
  width: 12px;
  height: 12px;
}
</style>
