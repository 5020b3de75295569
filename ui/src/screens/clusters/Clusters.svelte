<!-- @component Every cluster with its live health; with none, the first question. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import SortButton from "$lib/components/SortButton.svelte";
import { matches, sortedBy } from "$lib/format";
import { underHosts } from "$lib/hosting";
import { Add, Adopt, FromCloud, Import, Restore, Search } from "$lib/icons";
import { arrowKeys } from "$lib/keyboard";
import { Order } from "$lib/state/order.svelte";
import { clusters, listingBackends, pulses } from "$lib/state/world.svelte";
import { importFromService } from "../accounts/opening.svelte";
import { restore } from "../care/begin.svelte";
import { adoptCluster, insideACluster, newCluster, onCloud, onMyMachines } from "../editor/session.svelte";
import Where from "../editor/Where.svelte";
import { openImport } from "../import/opening.svelte";
import FleetRow from "./FleetRow.svelte";
import { type Column, KEYS } from "./fleet";
import Summary from "./Summary.svelte";

const COLUMNS = Object.keys(KEYS) as Column[];
const order = new Order("fleet", COLUMNS, "Status", ["Nodes", "CPU", "Memory"]);
let search = $state("");

const members = $derived((clusters.value ?? []).map((cluster) => ({ cluster, pulse: pulses.get(cluster.id) })));
const found = $derived(members.filter(({ cluster }) => matches(search, cluster.name)));
const shown = $derived(underHosts(sortedBy(sortedBy(found, KEYS.Name), KEYS[order.column], order.sign)));
</script>

{#if clusters.value?.length === 0}
  <div class="content">
    <Where chooseMachines={onMyMachines} chooseNested={insideACluster} chooseAccount={onCloud} />
  </div>
{:else}
  <Header title="Clusters">
    <SearchBox label="Filter clusters" bind:value={search} />
    <Button icon={Import} onclick={openImport}>Import…</Button>
    <Button kind="primary" icon={Add} onclick={newCluster}>New cluster</Button>
    {#await import("$lib/components/Menu.svelte")}
      <span class="button quiet square"></span>
    {:then { default: Menu }}
      <Menu
        label="More actions"
        items={[
          ...listingBackends().map((backend) => ({
            name: `Import from ${backend.title}…`,
            icon: FromCloud,
            run: () => importFromService(backend),
          })),
          { name: "Adopt a cluster…", icon: Adopt, run: adoptCluster },
          { name: "Restore from a backup…", icon: Restore, run: () => restore() },
        ]}
      />
    {/await}
  </Header>
  <Loaded from={clusters}>
    <div class="content stack">
      <Summary {members} />
      {#if shown.length === 0}
        <Empty icon={Search} title="No cluster matches" text="No name contains “{search}”."
          ><Button onclick={() => (search = "")}>Clear the filter</Button></Empty
        >
      {:else}
        <div class="card">
          <table class="table" {@attach arrowKeys("td .link")}>
            <thead>
              <tr>
                {#each COLUMNS as column}
                  <th class={column} aria-sort={order.of(column)}><SortButton {order} {column} /></th>
                {/each}
              </tr>
            </thead>
            <tbody>
              {#each shown as { cluster, pulse, depth } (cluster.id)}
                <FleetRow {cluster} {pulse} {depth} />
              {/each}
            </tbody>
          </table>
        </div>
      {/if}
    </div>
  </Loaded>
{/if}

<style>
.card {
  flex: none;
  overflow: hidden;
  container-type: inline-size;
}
.table {
  table-layout: fixed;
}
.table :global(td) {
  height: 66px;
}
.table :global(:is(th, td):not(:first-child)) {
  padding-inline: 0 16px;
}
.Status {
  width: 124px;
}
.Nodes {
  width: 168px;
}
.Version {
  width: 76px;
}
.CPU,
.Memory {
  width: 134px;
}
.Expiry {
  width: 122px;
}
@container (width < 900px) {
  .table :global(:is(.CPU, .Memory, .measure)) {
    display: none;
  }
}
</style>
