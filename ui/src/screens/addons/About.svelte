<!-- @component The facts of a catalogue's entry. -->
<script lang="ts">
import type { AddonOffer } from "$lib/api/generated";
import type { Catalogue } from "./catalogue.svelte";
import { withNeeds } from "./offers";

let { offer, catalogue }: { offer: AddonOffer; catalogue: Catalogue } = $props();

const facts = $derived(
  Object.entries({ Version: offer.version, Website: offer.home, Catalogue: offer.folder }).filter(([, fact]) => fact),
);
const companions = $derived(
  Object.entries({ "Comes with": withNeeds(offer.needs, catalogue.offers), "Where needed": offer.mayNeed }).filter(
    ([, names]) => names.length > 0,
  ),
);
</script>

{#if facts.length > 0 || companions.length > 0}
  <dl class="facts small">
    {#each facts as [topic, fact] (topic)}
      <dt>{topic}</dt>
      <dd class="mono">{fact}</dd>
    {/each}
    {#each companions as [topic, names] (topic)}
      <dt>{topic}</dt>
      <dd class="tags">
        {#each names as name (name)}
          <span class="tag">{catalogue.titleOf(name)}</span>
        {/each}
      </dd>
    {/each}
  </dl>
{/if}

<style>
dl {
  row-gap: 4px;
  padding: 10px 12px;
  border: 1px solid var(--border);
  border-radius: 8px;
  background: var(--sunken);
}
</style>
