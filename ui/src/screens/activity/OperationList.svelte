<!-- @component Operations, newest first: of one cluster, or of all. -->
<script lang="ts">
import { call } from "$lib/api/client";
import { parts } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import OpeningRow from "$lib/components/OpeningRow.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { duration, matches } from "$lib/format";
import { Activity, Add, Search } from "$lib/icons";
import { arrowKeys } from "$lib/keyboard";
import { now } from "$lib/state/clock";
import { live } from "$lib/state/live.svelte";
import { go } from "$lib/state/router.svelte";
import { operationLook, operationTitle } from "$lib/status";
import { newCluster } from "../editor/session.svelte";

let { cluster = null, search = "" }: { cluster?: string | null; search?: string } = $props();

/** The most that the call gives. */
const MOST = 500;

const operations = live(() => call("operations", { cluster }));
</script>

<Loaded from={operations}>
  {#snippet children(all)}
    {const shown = $derived(all.filter((operation) => matches(search, operationTitle(operation), operation.state)))}
    <div class="content">
      {#if all.length === 0 && cluster}
        <Empty
          icon={Activity}
          title="Nothing has happened yet"
          text="What Slipway does to this cluster is listed here with its steps and logs."
        />
      {:else if all.length === 0}
        <Empty
          icon={Activity}
          title="Nothing has happened yet"
          text="Work started here or from the command line is listed with its steps and logs."
          command="slipway apply cluster.yaml"
        >
          <Button kind="primary" icon={Add} onclick={newCluster}>New cluster</Button>
        </Empty>
      {:else if shown.length === 0}
        <Empty icon={Search} title="No operation matches" text="No cluster, kind or status contains “{search}”." />
      {:else}
        <div class="card">
          <table class="table" {@attach arrowKeys(".link")}>
            <thead>
              <tr>
                <th>Operation</th>
                <th>Status</th>
                <th>Steps</th>
                <th>Took</th>
                <th>Started</th>
              </tr>
            </thead>
            <tbody>
              {#each shown as operation (operation.id)}
                {const open = () => go({ screen: "operation", id: operation.id })}
                {const end = $derived(operation.state === "running" ? now() : operation.finishedAt)}
                <OpeningRow {open}>
                  <td class="what">
                    <button type="button" class="link" onclick={open}>{operationTitle(operation)}</button>
                    {#if operation.state === "failed" && operation.error}
                      <p class="small muted clip">{parts(operation.error)[0]?.cause}</p>
                    {/if}
                  </td>
                  <td><Status look={operationLook(operation)} /></td>
                  <td class="muted figures">{operation.stepsDone} of {operation.stepsTotal}</td>
                  <td class="muted figures">{end ? duration(end - operation.startedAt) : "–"}</td>
                  <td class="muted"><When at={operation.startedAt} /></td>
                </OpeningRow>
              {/each}
            </tbody>
          </table>
        </div>
        {#if all.length === MOST}
          <p class="small faint padded">Only the newest {MOST} are listed.</p>
        {/if}
      {/if}
    </div>
  {/snippet}
</Loaded>

<style>
.what {
  width: 45%;
  max-width: 0;
}
</style>
