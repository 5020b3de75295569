<!-- @component Where a tenant is less apart, or less on its own, than it looks. It stays in view for as long as that holds. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import { Warning } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { cautionsOf } from "./words";

let { cluster }: { cluster: Cluster } = $props();

const tenancy = live(() => call("tenancy", { name: cluster.name }));
const cautions = $derived(tenancy.value ? cautionsOf(tenancy.value) : []);
</script>

{#if cautions.length > 0}
  <ul class="small muted" aria-label="Cautions" data-tone="warn">
    {#each cautions as caution (caution)}
      <li class="row"><Warning class="toned" />{caution}</li>
    {/each}
  </ul>
{/if}

<style>
li + li {
  margin-top: 4px;
}
</style>
