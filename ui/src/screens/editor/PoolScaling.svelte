<!-- @component How far an autoscaler may take a pool, and what spare capacity it may use. -->
<script lang="ts">
import type { Pool } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Field from "$lib/components/Field.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import { Close } from "$lib/icons";
import { money } from "$lib/money";
import { sizeOf } from "./draft";
import type { Session } from "./session.svelte";
import { ranked, standInsFor } from "./sizes";

let { session, pool }: { session: Session; pool: Pool } = $props();

const { offers } = $derived(session);
const size = $derived(offers.size(pool));
const prices = $derived(offers.prices(pool).value);
const standIns = $derived(
  size ? ranked(standInsFor(offers.catalogue(pool).value?.sizes ?? [], size, pool), prices) : [],
);

function setOtherSizes(sizes: string[]) {
  // They were chosen to be like it.
  offers.settle(pool);
  pool.otherSizes = sizes.length > 0 ? sizes : undefined;
}
</script>

<div class="scaling">
  <div class="fields limits">
    <NumberField
      label="Fewest"
      name="Fewest in {pool.name}"
      usual={sizeOf(pool)}
      value={pool.min}
      set={(min) => (pool.min = min)}
    />
    <NumberField
      label="Most"
      name="Most in {pool.name}"
      usual={sizeOf(pool)}
      value={pool.max}
      set={(max) => (pool.max = max)}
    />
  </div>
  {#if session.takes("pools.spot")}
    <SelectField
      label="Capacity of {pool.name}"
      none="On demand"
      options={[{ value: "spot", name: "Spot: cheaper, and can be taken back" }]}
      value={pool.spot ? "spot" : undefined}
      set={(spot) => (pool.spot = spot ? true : undefined)}
    />
  {/if}
  {#if session.takes("pools.otherSizes")}
    <Field label="Stand-in sizes">
      {#snippet children(control)}
        <select
          class="input"
          {...control}
          disabled={standIns.length === 0}
          onchange={({ currentTarget }) => {
            setOtherSizes([...(pool.otherSizes ?? []), currentTarget.value]);
            currentTarget.value = "";
          }}
        >
          <option value="">{standIns.length > 0 ? "Add one that is alike…" : "No other is alike"}</option>
          {#each standIns as { id } (id)}
            <option value={id}>{id}{prices?.sizes[id] ? ` · ${money(prices.sizes[id], prices.currency)}` : ""}</option>
          {/each}
        </select>
      {/snippet}
    </Field>
  {:else}
    <p class="small faint hint">An autoscaler keeps the pool between these.</p>
  {/if}
</div>
{#if pool.otherSizes?.length}
  {const listed = $derived(pool.otherSizes)}
  <div class="row tags">
    <span class="small faint">If there is no {pool.size}:</span>
    {#each listed as id}
      <Button
        compact
        icon={Close}
        aria-label="Remove {id}"
        onclick={() => setOtherSizes(listed.filter((each) => each !== id))}
        ><code>{id}</code></Button
      >
    {/each}
  </div>
{/if}

<style>
.scaling {
  display: grid;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  grid-template-columns: 132px;
  align-items: start;
  gap: 12px;
}
.limits {
  gap: 4px;
}
.limits :global(input::-webkit-inner-spin-button) {
  display: none;
}
.hint {
  margin-top: 28px;
}
</style>
