<!-- @component What Slipway made in an account for clusters that this computer does not know. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import type { AccountSearch } from "$lib/api/generated";
import Command from "$lib/components/Command.svelte";
import CopyButton from "$lib/components/CopyButton.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Status from "$lib/components/Status.svelte";
import { commandLine, count } from "$lib/format";
import { Clusters, Done, Price, Warning } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import { busy } from "$lib/status";
import { close } from "./opening.svelte";
import { byCluster } from "./remains";

let { account }: { account: string } = $props();

const searching = new Task();
let found = $state.raw<AccountSearch>();
const groups = $derived(byCluster(found?.resources ?? []));

function search() {
  found = undefined;
  void searching.run(
    () => call("search_account", { account, region: null }),
    (result) => (found = result),
  );
}

onMount(() => {
  search();
  return () => searching.abandon();
});
</script>

<Modal
  wide
  title="Leftovers in {account}"
  text="What carries Slipway's mark for a cluster that this computer does not know. Nothing is deleted."
  {close}
>
  {#if found}
    {#if found.failed.length > 0}
      <Notice tone="warn" icon={Warning} title="{count(found.failed.length, "region")} could not be searched">
        <ProblemList problems={found.failed} />
      </Notice>
    {/if}
    {#each groups as { clusterId, resources, costly } (clusterId)}
      <section class="card" aria-label="Cluster {clusterId}">
        <header class="row">
          <Clusters class="muted" /><strong class="mono grow clip">{clusterId}</strong>
          <span class="small muted"
            >{count(resources.length, "resource")}, {costly || "none"} of which
            {costly > 1 ? "cost" : "costs"} money</span
          >
          <CopyButton
            label="Copy this list"
            text={() => resources.map(({ region, noun, name, id }) => [region, noun, name, id].join("\t")).join("\n")}
          />
        </header>
        <table class="table small">
          <tbody>
            {#each resources as { noun, name, id, region, costsMoney }}
              <tr>
                <td class="muted">{noun}</td>
                <td class="wrap"><code title={id}>{name || id}</code></td>
                <td class="muted figures">{region}</td>
                <td class="actions">
                  {#if costsMoney}
                    <Status look={{ word: "Costs money", tone: "warn", icon: Price }} />
                  {/if}
                </td>
              </tr>
            {/each}
          </tbody>
        </table>
      </section>
    {:else}
      {#if found.searched.length > 0}
        <Notice
          tone="good"
          icon={Done}
          title="Nothing is left in the {count(found.searched.length, "region")} searched"
        />
      {/if}
    {/each}
    {#if groups.length > 0}
      <p class="small muted">
        Slipway on another computer may still look after these. If none does, delete them in the provider's console.
      </p>
    {/if}
  {:else if searching.problem}
    <Failure problem={searching.problem} retry={search} />
  {:else}
    <div class="card padded"><Status look={busy("Searching every region")} /></div>
  {/if}
  <Command command={commandLine("slipway", "account", "search", account)} />
</Modal>

<style>
header {
  padding: 4px 6px 4px 14px;
}
.table td {
  height: 30px;
  padding-block: 2px;
}
.table .actions {
  padding-right: 14px;
}
</style>
