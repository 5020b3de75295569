<!-- @component A tile for each cloud, with the accounts that Slipway has there. -->
<script lang="ts">
import { count } from "$lib/format";
import { Cloud } from "$lib/icons";
import { accountsOf, providers } from "$lib/state/world.svelte";

/** `forPools` leaves out the clouds on which Slipway makes no machines. */
let { choose, forPools = false }: { choose: (provider: string) => void; forPools?: boolean } = $props();
</script>

<div class="tiles">
  {#each providers.value?.filter(({ machines }) => machines || !forPools) ?? [] as { id, title } (id)}
    {const own = $derived(accountsOf(id))}
    <button type="button" class="card row" data-tone={own.length > 0 ? "busy" : "plain"} onclick={() => choose(id)}>
      <span class="emblem"><Cloud /></span>
      <span class="words grow">
        <strong class="clip" {title}>{title}</strong>
        <span class="small muted clip"
          >{own.length > 1 ? count(own.length, "account") : (own[0]?.name ?? "No account yet")}</span
        >
      </span>
    </button>
  {/each}
</div>

<style>
.tiles {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 8px var(--tile-gap, 8px);
}
button {
  padding: 8px 6px 8px 10px;
}
button:hover {
  border-color: var(--accent);
}
.words {
  display: grid;
  line-height: 1.35;
}
</style>
