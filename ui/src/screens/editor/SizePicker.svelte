<!-- @component A region's sizes, cheapest first, to search by name, cores or memory. -->
<script lang="ts">
import { Command, Popover } from "bits-ui";
import type { HTMLButtonAttributes } from "svelte/elements";
import type { Pool } from "$lib/api/generated";
import { bytes, figure } from "$lib/format";
import { Check, ChevronDown, Search } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { money } from "$lib/money";
import type { Offers } from "./offers.svelte";
import { describe, objectionTo, ranked, search } from "./sizes";

type Control = Pick<HTMLButtonAttributes, "aria-describedby" | "aria-invalid"> & { id: string };
let { pool, offers, control }: { pool: Pool; offers: Offers; control: Control } = $props();

/** Some clouds have a thousand. */
const MOST_SHOWN = 60;

let open = $state(false);
let text = $state("");

const catalogue = $derived(offers.catalogue(pool));
const prices = $derived(offers.prices(pool));
const chosen = $derived(offers.size(pool));
const all = $derived(ranked(catalogue.value?.sizes ?? [], prices.value));
const found = $derived(
  search(all, text).toSorted((a, b) => Number(!!objectionTo(a, pool)) - Number(!!objectionTo(b, pool))),
);
const priceOf = (id: string) =>
  prices.value || prices.problem ? money(prices.value?.sizes[id], prices.value?.currency) : "…";

function choose(id: string) {
  offers.settle(pool);
  if (id !== pool.size) pool.otherSizes = undefined;
  pool.size = id;
  open = false;
}
</script>

<Popover.Root bind:open onOpenChange={() => (text = "")}>
  <Popover.Trigger
    {...control}
    class="input row"
    aria-label="Size of {pool.name}"
    aria-labelledby="{control.id} {control.id}-chosen"
    disabled={!catalogue.value}
  >
    <span id="{control.id}-chosen" class="row grow">
      <code class="clip name">{pool.size ?? ""}</code>
      <span class="grow small muted clip">{chosen ? describe(chosen) : ""}</span>
      {#if chosen && prices.value?.sizes[chosen.id] !== undefined}
        <span class="small muted figures">{priceOf(chosen.id)}</span>
      {/if}
    </span>
    <ChevronDown class="muted" />
  </Popover.Trigger>
  <Popover.Portal>
    <Popover.Content class="menu" role="dialog" aria-label="Sizes" align="start" sideOffset={4} collisionPadding={12}>
      <Command.Root shouldFilter={false} value={pool.size} disableInitialScroll>
        <div class="row query">
          <Search class="faint" />
          <Command.Input aria-label="Search sizes" placeholder="A name, 4 cores, 16 GiB or arm" bind:value={text} />
        </div>
        <div class="line heading small faint" aria-hidden="true">
          <span></span><span>Size</span><span>Cores</span><span>Memory</span><span>Disk</span><span>A month</span>
        </div>
        <div class="results" {@attach scrollsByKeyboard}>
          <Command.List aria-label="Sizes on offer">
            <Command.Viewport>
              {#each found.slice(0, MOST_SHOWN) as size (size.id)}
                {const objection = $derived(objectionTo(size, pool))}
                <Command.Item class="menu-item" value={size.id} disabled={!!objection} onSelect={() => choose(size.id)}>
                  <div class={["line grow figures", { faint: objection }]}>
                    <span class="row toned" data-tone="busy"
                      >{#if size.id === pool.size}
                        <Check />
                      {/if}</span
                    >
                    <span class="row">
                      <code class="clip name">{size.id}</code>
                      {#if objection}
                        <span class="small clip">{objection}</span>
                      {:else if size.architecture === "arm64"}
                        <span class="tag">Arm</span>
                      {/if}
                    </span>
                    <span>{size.cores}</span>
                    <span>{bytes(size.memoryBytes)}</span>
                    <span>{size.diskGib ? `${figure(size.diskGib)} GiB` : "any"}</span>
                    <span>{priceOf(size.id)}</span>
                  </div>
                </Command.Item>
              {:else}
                <p class="menu-item muted">No size matches.</p>
              {/each}
            </Command.Viewport>
          </Command.List>
        </div>
        {#if found.length > MOST_SHOWN}
          <p class="small faint more">{figure(found.length - MOST_SHOWN)} more. Search to see them.</p>
        {/if}
      </Command.Root>
    </Popover.Content>
  </Popover.Portal>
</Popover.Root>

<style>
.name {
  flex: none;
  max-width: 100%;
}
.query {
  width: 580px;
  padding: 0 9px 4px;
  border-bottom: 1px solid var(--border);
}
.query :global(input) {
  flex: 1;
  height: 30px;
  border: 0;
  outline: 0;
  background: none;
}
.line {
  display: grid;
  grid-template-columns: 15px minmax(0, 1fr) 44px 68px 72px 80px;
  align-items: center;
  gap: 8px;
}
.line > :nth-child(n + 3) {
  text-align: right;
}
.heading {
  padding: 6px calc(9px + var(--scrollbar)) 2px 9px;
}
.results {
  width: 580px;
  max-height: min(270px, calc(var(--bits-popover-content-available-height) - 100px));
  overflow-y: scroll;
}
.more {
  padding: 6px 9px 2px;
  border-top: 1px solid var(--border);
}
</style>
