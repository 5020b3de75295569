<!-- @component A node's conditions, the unhealthy first, and each change that was seen. -->
<script lang="ts">
import type { NodeCondition } from "$lib/api/generated";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { bad, good } from "$lib/status";

let { conditions, history }: { conditions: NodeCondition[]; history: NodeCondition[] } = $props();

const current = $derived(conditions.toSorted((a, b) => Number(a.healthy) - Number(b.healthy)));
</script>

{#snippet entries(list: NodeCondition[], label: string, explained: boolean)}
  <ul class="small dated" aria-label={label}>
    {#each list as { kind, status, healthy, reason, message, since }}
      <li>
        <Status look={healthy ? good("Fine") : bad("A problem")} iconOnly />
        <span class="clip"
          ><strong>{kind}</strong> {status}{#if reason && !explained}
            <span class="muted">{" · "}{reason}</span>
          {/if}</span
        >
        {#if since}
          <span class="faint"><When at={since} /></span>
        {/if}
        {#if message && (explained || !healthy)}
          <p class="muted wrap">{message}</p>
        {/if}
      </li>
    {:else}
      <li><p class="muted">The node has reported none.</p></li>
    {/each}
  </ul>
{/snippet}

{@render entries(current, "Conditions", true)}
<h3>History</h3>
{@render entries(history, "History", false)}
<p class="small faint">Kubernetes keeps only each condition's last change. Earlier ones were seen while Slipway ran.</p>

<style>
ul {
  gap: 6px;
}
h3 {
  padding-top: 12px;
  border-top: 1px solid var(--border);
}
</style>
