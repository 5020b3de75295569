<!-- @component The catalogue by category, beside the categories and the user's own folders. -->
<script lang="ts">
import type { AddonCategory } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import { Addons, Close, Folder, type Icon, Search } from "$lib/icons";
import { arrowKeys } from "$lib/keyboard";
import type { Catalogue } from "./catalogue.svelte";
import { ICONS } from "./looks";
import { CATEGORIES, isFrom, shelves } from "./offers";
import Tile from "./Tile.svelte";

/** `unlist` takes a folder out of the profile. */
type Props = { catalogue: Catalogue; search: string; unlist: (folder: string) => void };
let { catalogue, search = $bindable(), unlist }: Props = $props();

type Filter = { category?: AddonCategory; folder?: string };

let chosen = $state.raw<Filter>({});
let searched = "";
// A search looks everywhere, until it is narrowed again; and a folder that has just been added is shown.
$effect.pre(() => {
  if (search !== searched) chosen = {};
  searched = search;
});
$effect.pre(() => {
  chosen = { folder: catalogue.browsed.at(-1) };
});

const found = $derived(shelves(catalogue.offers, search));
const filtered = (filter: Filter) =>
  found
    .filter(([category]) => !filter.category || category === filter.category)
    .map(([category, offers]) => ({
      category,
      offers: offers.filter((offer) => !filter.folder || isFrom(offer, filter.folder)),
    }))
    .filter(({ offers }) => offers.length > 0);

function drop(folder: string) {
  chosen = {};
  const wasBrowsed = catalogue.browsed.includes(folder);
  catalogue.browsed = catalogue.browsed.filter((each) => each !== folder);
  if (!wasBrowsed || catalogue.folders.includes(folder)) unlist(folder);
}
</script>

{#snippet choice(name: string, Glyph: Icon, filter: Filter)}
  <button
    type="button"
    class="row grow choice"
    title={filter.folder}
    aria-current={chosen.category === filter.category && chosen.folder === filter.folder}
    onclick={() => (chosen = filter)}
  >
    <Glyph /><span class="grow clip">{name}</span>
    <span class="small faint figures">{filtered(filter).flatMap(({ offers }) => offers).length || ""}</span>
  </button>
{/snippet}

<div class="split">
  <nav aria-label="Categories" {@attach arrowKeys(".choice")}>
    <div class="row">{@render choice("All", Addons, {})}</div>
    {#each shelves(catalogue.offers, "") as [category] (category)}
      <div class="row">{@render choice(CATEGORIES[category], ICONS[category], { category })}</div>
    {/each}
    {#if catalogue.folders.length > 0}
      <h3>Your folders</h3>
      {#each catalogue.folders as folder (folder)}
        <div class="row folder">
          {@render choice(folder.split(/[\\/]/).findLast(Boolean) ?? folder, Folder, { folder })}
          <Button kind="quiet" icon={Close} label="Stop using {folder}" onclick={() => drop(folder)} />
        </div>
      {/each}
    {/if}
  </nav>
  <div class="content" {@attach arrowKeys(".tile")}>
    <Loaded from={catalogue.live}>
      {#each filtered(chosen) as { category, offers } (category)}
        <section aria-label={CATEGORIES[category]}>
          <h3>{CATEGORIES[category]}</h3>
          <div class="tiles">
            {#each offers as offer (offer.name)}
              <Tile {offer} {catalogue} search={search.trim()} />
            {/each}
          </div>
        </section>
      {:else}
        <Empty
          icon={Search}
          title="No add-on matches"
          text="Any Helm chart or manifest can be added too, with “Add your own”."
        >
          <Button onclick={() => ([search, chosen] = ["", {}])}>Show all</Button>
        </Empty>
      {/each}
    </Loaded>
  </div>
</div>

<style>
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
nav {
  flex: none;
  width: 184px;
  padding: 12px 0 12px calc(var(--gutter) - 8px);
  overflow-y: auto;
}
nav h3 {
  padding: 14px 8px 4px;
}
.folder {
  gap: 0;
}
.choice {
  height: 28px;
  padding: 0 8px;
  border-radius: var(--radius);
  outline-offset: -2px;
  color: var(--text-muted);
  font-weight: 520;
}
.choice:hover {
  background: var(--hover);
}
.choice[aria-current="true"] {
  background: var(--pressed);
  color: var(--text);
}
.content {
  min-width: 0;
  padding: 16px var(--gutter) 20px 20px;
}
section + section {
  margin-top: 18px;
}
.tiles {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(250px, 1fr));
  gap: 8px;
  margin-top: 6px;
}
</style>
