<!-- @component One entry of the catalogue, and whether the cluster has it or can have it. -->
<script lang="ts">
import type { AddonOffer } from "$lib/api/generated";
import Highlight from "$lib/components/Highlight.svelte";
import { Check, Info, Warning } from "$lib/icons";
import Badge from "./Badge.svelte";
import type { Catalogue } from "./catalogue.svelte";

let { offer, catalogue, search }: { offer: AddonOffer; catalogue: Catalogue; search: string } = $props();

const purpose = $derived(offer.purpose.replaceAll("`", ""));
const present = $derived(catalogue.present.includes(offer.name));
const obstacle = $derived(catalogue.obstacleTo(offer));
const barred = $derived(!present && obstacle !== undefined && !obstacle.warns);
</script>

<button type="button" class={["card tile", { barred }]} onclick={() => catalogue.open(offer.name)}>
  <Badge {offer} lit={!barred} />
  <span class="words grow">
    <span class="row">
      <strong class="clip" title={offer.title}><Highlight text={offer.title} wanted={search} /></strong>
      {#if offer.folder}
        <span class="tag" title={offer.folder}>Yours</span>
      {/if}
    </span>
    <span class="small muted wrap purpose" title={purpose}><Highlight text={purpose} wanted={search} /></span>
    <span class="row small foot">
      {#if present}
        <span class="row toned" data-tone="good"><Check />Added</span>
      {:else if obstacle}
        <span class="row toned" data-tone={offer.retired || obstacle.warns ? "warn" : "plain"} title={obstacle.why}>
          {#if offer.retired || obstacle.warns}
            <Warning />
          {:else}
            <Info />
          {/if}
          <span class="clip">{obstacle.word}</span>
        </span>
      {:else if offer.version}
        <span class="faint figures clip">{offer.version}</span>
      {:else if offer.needs.length > 0}
        <span class="faint clip">{[...offer.needs, ...offer.mayNeed].map(catalogue.titleOf).join(", ")}</span>
      {/if}
    </span>
  </span>
</button>

<style>
.tile {
  display: flex;
  align-items: stretch;
  gap: 10px;
  padding: 12px 12px 10px;
}
.tile:hover {
  border-color: var(--accent);
}
.barred {
  background: none;
}
.barred strong {
  color: var(--text-muted);
}
.words {
  display: flex;
  flex-direction: column;
  gap: 1px;
}
.purpose {
  display: -webkit-box;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 2;
  line-clamp: 2;
}
.foot {
  margin-top: auto;
  padding-top: 5px;
}
.toned {
  gap: 4px;
  font-weight: 520;
}
.toned :global(svg) {
  width: 13px;
  height: 13px;
}
</style>
