<!-- @component What a cluster's cloud resources cost in a month, item by item. -->
<script lang="ts">
import type { Estimate } from "../api/generated";
import { Price } from "../icons";
import { money, totalOf } from "../money";
import Prose from "./Prose.svelte";

let { estimate }: { estimate: Estimate } = $props();
</script>

<section class="card" aria-label="Price">
  <header class="row">
    <Price class="muted" /><strong class="grow">Price a month</strong>
    <strong class="figures total">{totalOf(estimate)}</strong>
  </header>
  <ul>
    {#each estimate.items as { subject, what, count, monthly, currency }}
      <li>
        <span class="muted clip">{subject}</span>
        <span class="wrap">{count} × <Prose text={what} /></span>
        <span class={["figures amount", { faint: monthly === null }]}>{money(monthly, currency)}</span>
      </li>
    {/each}
  </ul>
  <footer class="small faint wrap">
    {#each estimate.notes as text}
      <p><Prose {text} /></p>
    {/each}
    {#if estimate.items.some(({ monthly }) => monthly !== null)}
      <p>From the provider's price list, before tax and traffic.</p>
    {/if}
  </footer>
</section>

<style>
header {
  padding: 9px 16px;
  border-bottom: 1px solid var(--border);
}
.total {
  font-size: 15px;
}
ul {
  display: grid;
  grid-template-columns: fit-content(30%) minmax(0, 1fr) max-content;
  gap: 4px 20px;
  padding: 10px 16px 8px;
}
li {
  display: contents;
}
.amount {
  text-align: right;
}
footer {
  padding: 0 16px 10px;
}
</style>
