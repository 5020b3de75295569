<!-- @component What the cluster has recorded about a node, newest first. -->
<script lang="ts">
import type { NodeEvent, Problem } from "$lib/api/generated";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { figure } from "$lib/format";
import { Info } from "$lib/icons";
import { warn } from "$lib/status";
import Limit from "./Limit.svelte";

let { events, limit }: { events: NodeEvent[] | null; limit: Problem | undefined } = $props();
</script>

<Limit {limit} />
{#if events?.length}
  <ul class="small dated" aria-label="Events">
    {#each events as { at, warning, reason, message, count }}
      <li>
        <Status look={warning ? warn("Warning") : { word: "Normal", tone: "plain", icon: Info }} iconOnly />
        <span class="clip"
          ><strong>{reason}</strong> <span class="muted">{count > 1 ? `× ${figure(count)}` : ""}</span></span
        >
        {#if at}
          <span class="faint"><When {at} /></span>
        {/if}
        <p class="muted wrap">{message}</p>
      </li>
    {/each}
  </ul>
{:else if events}
  <p class="muted">No events. A cluster usually keeps them for an hour.</p>
{:else if !limit}
  <Skeleton />
{/if}
