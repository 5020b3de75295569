<!-- @component The Mattermost servers that a cluster hosts, with the chosen one beside the list. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster, Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Empty from "$lib/components/Empty.svelte";
import Failure from "$lib/components/Failure.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import { matches } from "$lib/format";
import { Add, Installation, Search, Warning } from "$lib/icons";
import { Live } from "$lib/state/live.svelte";
import { watched } from "$lib/state/watched.svelte";
import FromApi from "../cluster/FromApi.svelte";
import { chosen } from "./chosen";
import { listCommand } from "./command";
import Details from "./Details.svelte";
import Dialogs, { type Asked } from "./Dialogs.svelte";
import List from "./List.svelte";
import NoOperator from "./NoOperator.svelte";

let { cluster, pulse }: { cluster: Cluster; pulse: Pulse | undefined } = $props();

const name = $derived(cluster.name);
const disabled = $derived(cluster.operation?.state === "running");
const hosted = watched(
  () => cluster,
  () => call("installations", { name }),
);
const offer = new Live(() => call("installation_offer"));
void offer.refresh();
const current = $derived(hosted.value?.installations.find((each) => each.name === chosen.get(name)?.name));
let search = $state("");
let asked = $state.raw<Asked>();
let list = $state<HTMLElement>();

const ask = (next: Asked) => (asked = next);
const open = (installation: string) =>
  chosen.set(name, { name: installation, part: chosen.get(name)?.part ?? "overview" });

function closeDetails() {
  list?.querySelector<HTMLElement>("[aria-current=true]")?.focus();
  chosen.delete(name);
}
</script>

{#snippet create()}
  <Button kind="primary" icon={Add} {disabled} onclick={() => ask({ kind: "create" })}>New installation</Button>
{/snippet}

{#if hosted.value?.installations.length}
  <div class="row toolbar">
    <SearchBox label="Search installations" bind:value={search} />
    <span class="grow"></span>
    {@render create()}
  </div>
{/if}
<div class="split">
  <div class="content" bind:this={list}>
    <div class="stack page">
      <Failure problem={offer.problem} retry={offer.refresh} />
      <FromApi from={hosted} {pulse} what="installations">
        {#snippet children({ operator, installations: all, problems })}
          {const installations = $derived(all.filter(({ name, settings }) => matches(search, name, settings.domain)))}
          {#each problems as problem}
            <Notice tone="warn" icon={Warning}>
              <ProblemList problems={[problem]} />
              {#snippet actions()}
                {#if problem.subject}
                  {const broken = $derived(problem.subject)}
                  <Button compact kind="risky" {disabled} onclick={() => ask({ kind: "delete", name: broken })}
                    >Delete…</Button
                  >
                {/if}
              {/snippet}
            </Notice>
          {/each}
          {#if installations.length > 0}
            <List {installations} current={current?.name} search={search.trim()} {open} />
            <Command command={listCommand(name)} />
          {:else if all.length > 0}
            <Empty icon={Search} title="No installation matches" text="No name or domain contains “{search}”.">
              <Button onclick={() => (search = "")}>Clear the search</Button>
            </Empty>
          {:else if operator}
            <Empty
              icon={Installation}
              title="No installations yet"
              text="An installation is a Mattermost server that Slipway looks after: it can be updated, hibernated, backed up and restored."
              command={listCommand(name)}
            >
              {@render create()}
            </Empty>
          {/if}
          {#if !operator}
            <NoOperator {cluster} {pulse} {disabled} />
          {/if}
        {/snippet}
      </FromApi>
    </div>
  </div>
  {#each [current ?? []].flat() as installation (installation.name)}
    <Details {cluster} {pulse} {installation} {disabled} {ask} close={closeDetails} />
  {/each}
</div>

<!-- A keyed list of one: a dialog that is closing keeps its own installation while its last calls finish. -->
{#each [asked ?? []].flat() as dialog (dialog)}
  {#if offer.value}
    <Dialogs cluster={name} asked={dialog} offer={offer.value} close={() => (asked = undefined)} />
  {/if}
{/each}

<style>
.toolbar {
  flex: none;
  padding: 8px var(--gutter);
  border-bottom: 1px solid var(--border);
}
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
.content {
  min-width: 0;
}
.page {
  max-width: 1100px;
}
</style>
