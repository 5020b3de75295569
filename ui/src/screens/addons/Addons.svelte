<!-- @component A cluster's add-ons and the catalogue. Every change is an edit of the profile, which ends in a plan. -->
<script lang="ts">
import { type ComponentProps, untrack } from "svelte";
import { call } from "$lib/api/client";
import type { AddonStatus, Cluster, Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Command from "$lib/components/Command.svelte";
import Empty from "$lib/components/Empty.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import Segments from "$lib/components/Segments.svelte";
import { commandLine, count, matches, some } from "$lib/format";
import { Addons, Search, Warning } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { watched } from "$lib/state/watched.svelte";
import FromApi from "../cluster/FromApi.svelte";
import AddOwn from "./AddOwn.svelte";
import ApplyDialog from "./ApplyDialog.svelte";
import { Catalogue } from "./catalogue.svelte";
import Dialogs from "./Dialogs.svelte";
import { removeCommand, withoutAddon, withoutFolder } from "./entries";
import Installed from "./Installed.svelte";
import Shelves from "./Shelves.svelte";

let { cluster, pulse }: { cluster: Cluster; pulse: Pulse | undefined } = $props();

const name = $derived(cluster.name);
const disabled = $derived(cluster.operation?.state === "running");
const recorded = live(() => call("cluster_profile", { name }));
const statuses = watched(
  () => cluster,
  () => call("addons", { name }),
);
const catalogue = new Catalogue(() => ({
  profile: recorded.value,
  kubernetes: pulse?.serverVersion ?? cluster.kubernetes,
  installed: statuses.value?.filter(({ state }) => state !== "unwanted").map(({ name }) => name),
}));
let view = $state<"installed" | "catalogue">("installed");
let search = $state("");
let applying = $state.raw<Omit<ComponentProps<typeof ApplyDialog>, "close">>();
let secret = $state.raw<{ title: string; text: string; command: string }>();

// An edit that needs no step starts no operation.
$effect(() => {
  if (recorded.value) void untrack(statuses.refresh);
});

function remove({ name: addon, title, neededBy }: AddonStatus) {
  if (!recorded.value) return;
  applying = {
    profile: withoutAddon(recorded.value, addon),
    title: `Remove ${title} from ${name}?`,
    text:
      neededBy.length > 0
        ? `It stays for ${some(neededBy.map(catalogue.titleOf))}, but goes back to its default options.`
        : "What Slipway installed for it is deleted, as are add-ons that only it needed. Data that they hold may be lost.",
    action: { name: "Remove", danger: true },
    command: removeCommand(name, addon),
  };
}

async function reveal({ name: addon, title }: AddonStatus, option: string, label: string) {
  const command = commandLine("slipway", "addon", "secret", name, addon, option);
  const text = await attempt("Could not read the secret", () => call("addon_secret", { name, addon, option }));
  if (text !== undefined) secret = { title: `${label} of ${title}`, text, command };
}

function browse() {
  view = "catalogue";
  search = "";
}
</script>

<Loaded from={recorded}>
  {#snippet children(profile)}
    <div class="row toolbar">
      <Segments label="Show" options={{ installed: "Installed", catalogue: "Catalogue" }} bind:value={view} />
      <SearchBox label="Search add-ons" bind:value={search} />
      <span class="grow"></span>
      <AddOwn {catalogue} {browse} />
    </div>
    {#if view === "catalogue"}
      <Shelves
        {catalogue}
        bind:search
        unlist={(folder) =>
          (applying = {
            profile: withoutFolder(profile, folder),
            title: `Stop using ${folder}?`,
            action: { name: "Apply changes" },
          })}
      />
    {:else}
      <div class="content">
        <div class="stack page">
          <FromApi from={statuses} {pulse} what="add-ons">
            {#snippet children(all)}
              {const differing = $derived(all.filter(({ state }) => state !== "ready" && state !== "not-ready"))}
              {const addons = $derived(all.filter(({ name, title }) => matches(search, name, title)))}
              {#if differing.length > 0 && cluster.state === "ready"}
                <Notice
                  tone="warn"
                  icon={Warning}
                  title="{count(differing.length, "add-on")} {differing.length === 1
                    ? "differs"
                    : "differ"} from the profile"
                >
                  {#snippet actions()}
                    <Button
                      compact
                      {disabled}
                      onclick={() =>
                        (applying = {
                          profile,
                          title: `Bring ${name} in line with its profile?`,
                          action: { name: "Apply changes" },
                        })}
                      >Review the plan…</Button
                    >
                  {/snippet}
                </Notice>
              {/if}
              {#if all.length === 0}
                <Empty
                  icon={Addons}
                  title="No add-ons yet"
                  text="Add ingress, storage, monitoring and more. Slipway lists and changes only what it has installed."
                  command="slipway addon catalogue"
                >
                  <Button kind="primary" onclick={browse}>Browse the catalogue</Button>
                </Empty>
              {:else if addons.length === 0}
                <Empty icon={Search} title="No installed add-on matches" text="No name contains “{search}”.">
                  <Button onclick={() => (view = "catalogue")}>Search the catalogue</Button>
                </Empty>
              {:else}
                <Installed {addons} {catalogue} search={search.trim()} {disabled} {remove} {reveal} />
                <Command command={commandLine("slipway", "addon", "list", name)} />
              {/if}
            {/snippet}
          </FromApi>
        </div>
      </div>
    {/if}
    <Dialogs {catalogue} {profile} />
  {/snippet}
</Loaded>

{#each [applying ?? []].flat() as dialog (dialog)}
  <ApplyDialog {...dialog} close={() => (applying = undefined)} />
{/each}
{#if secret}
  <Modal
    title={secret.title}
    text="Slipway made it up, and keeps it with its other secrets."
    close={() => (secret = undefined)}
  >
    <Code text={secret.text} label="the secret" />
    <Command command={secret.command} />
  </Modal>
{/if}

<style>
.toolbar {
  flex: none;
  gap: 12px;
  padding: 8px var(--gutter);
  border-bottom: 1px solid var(--border);
}
.page {
  max-width: 1100px;
}
</style>
