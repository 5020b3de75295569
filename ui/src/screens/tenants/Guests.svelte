<!-- @component On a host's page, the clusters that it runs or manages. -->
<script lang="ts">
import { count } from "$lib/format";
import { Nested } from "$lib/icons";
import { guestsOf } from "$lib/state/world.svelte";
import GuestLinks from "./GuestLinks.svelte";

let { host }: { host: string } = $props();

const guests = $derived(guestsOf(host));
</script>

{#if guests.length > 0}
  <section class="row" aria-label="Hosted clusters">
    <Nested class="muted" />
    <span class="muted">Hosts {count(guests.length, "cluster")}</span>
    <div class="grow"><GuestLinks {guests} /></div>
  </section>
{/if}
