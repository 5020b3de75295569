<!-- @component What the draft's cloud machines will cost. It follows every edit, and holds nothing up. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Estimate } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import Prose from "$lib/components/Prose.svelte";
import { scrollsByKeyboard } from "$lib/keyboard";
import { money, totalOf } from "$lib/money";
import type { Session } from "./session.svelte";
import { isComplete } from "./sites";

let { session }: { session: Session } = $props();

/** A run of clicks on a count is priced once. */
const SETTLE = 150;

let estimate = $state.raw<Estimate>();
let pending = $state(true);
// A backend may bill for its settings too, but never for a name.
const billed = $derived(JSON.stringify({ ...session.profile, name: undefined }));

$effect(() => {
  void billed;
  const profile = untrack(() => session.snapshot());
  pending = true;
  if (!profile.pools.every(isComplete)) return;
  let current = true;
  const timer = setTimeout(async () => {
    const priced = await call("estimate", { profile }).catch(
      (error): Estimate => ({ items: [], totals: {}, notes: [asProblem(error).cause] }),
    );
    if (!current) return;
    estimate = priced;
    pending = false;
  }, SETTLE);
  return () => {
    current = false;
    clearTimeout(timer);
  };
});
</script>

<section class="card" aria-label="Monthly price" aria-busy={pending}>
  <div class="row">
    <h3 class="grow">A month</h3>
    <strong class="total" aria-live="polite">{estimate ? totalOf(estimate) : "…"}</strong>
  </div>
  {#if estimate && session.stage !== "review"}
    <ul class="small muted" {@attach scrollsByKeyboard}>
      {#each estimate.items as { subject, what, count, monthly, currency }}
        <li class="row">
          <span class="grow clip" title="{subject}: {what}">{count} × <Prose text={what} /></span>
          <span class="figures">{money(monthly, currency)}</span>
        </li>
      {/each}
      {#each estimate.notes as text}
        <li class="faint wrap"><Prose {text} /></li>
      {/each}
    </ul>
  {/if}
</section>

<style>
section {
  flex: none;
  margin: 0 20px 16px;
  padding: 10px 12px;
}
h3 {
  flex: 1 0 auto;
}
.total {
  font-size: 17px;
  font-variant-numeric: tabular-nums;
  text-align: right;
}
[aria-busy="true"] :is(.total, ul) {
  opacity: 0.55;
}
ul {
  max-height: 20vh;
  margin-top: 4px;
  overflow-y: auto;
}
</style>
