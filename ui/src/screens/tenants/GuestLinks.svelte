<!-- @component Clusters that another one runs or manages, each with its state. `leaving` hears that one is opened. -->
<script lang="ts">
import type { Cluster } from "$lib/api/generated";
import Status from "$lib/components/Status.svelte";
import { shortened } from "$lib/format";
import { go } from "$lib/state/router.svelte";
import { pulses } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";

let { guests, leaving }: { guests: Cluster[]; leaving?: () => void } = $props();

function open(name: string) {
  leaving?.();
  go({ screen: "cluster", name });
}
</script>

<ul class="row">
  {#each guests as guest (guest.id)}
    <li class="row">
      <Status look={clusterLook(guest, pulses.get(guest.id))} iconOnly />
      <button type="button" class="link" aria-label={guest.name} title={guest.name} onclick={() => open(guest.name)}>
        {shortened(guest.name, 30)}
      </button>
    </li>
  {/each}
</ul>

<style>
ul {
  flex-wrap: wrap;
  gap: 4px 16px;
  max-height: 78px;
  padding: 3px;
  overflow-y: auto;
}
li {
  gap: 5px;
}
</style>
