<!-- @component Every place and common action, by typing. -->
<script lang="ts">
import { Command, Dialog } from "bits-ui";
import { call, desktop } from "$lib/api/client";
import type { Ability, AccountUse, Cluster, Theme } from "$lib/api/generated";
import { can } from "$lib/backends";
import * as icons from "$lib/icons";
import { MODIFIER, scrollsByKeyboard } from "$lib/keyboard";
import { resume } from "$lib/operations";
import { type ClusterTab, go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { accounts, backendOf, clusters, listingBackends, profiles, settings } from "$lib/state/world.svelte";
import {
  addAccount,
  checkAccount,
  importFromService,
  removeAccount,
  replaceAccount,
  searchAccount,
} from "../screens/accounts/opening.svelte";
import { actionsFor } from "../screens/care/actions";
import { restore } from "../screens/care/begin.svelte";
import { exportKubeconfig, mergeKubeconfig } from "../screens/cluster/kubeconfig";
import { adoptCluster, createFrom, newCluster, onCloud, openProfileFile } from "../screens/editor/session.svelte";
import { openImport } from "../screens/import/opening.svelte";
import { SECTIONS } from "./shortcuts";

let { close }: { close: () => void } = $props();

type Entry = { name: string; icon: icons.Icon; run: () => unknown; key?: string };

function setTheme(theme: Theme) {
  const current = settings.value;
  if (current) void attempt("Could not save", () => call("save_settings", { settings: { ...current, theme } }));
}

function careEntries(cluster: Cluster): Entry[] {
  const { name } = cluster;
  const show = (tab: ClusterTab) => () => go({ screen: "cluster", name, tab });
  const ifAble = (ability: Ability, ...entries: Entry[]) => (can(backendOf(cluster), ability) ? entries : []);
  return [
    ...actionsFor(cluster).map(({ sentence, icon, run }) => ({ name: sentence, icon, run })),
    ...ifAble("certificates", {
      name: `Show the certificates of ${name}`,
      icon: icons.Certificate,
      run: show("certificates"),
    }),
    ...ifAble(
      "backups",
      { name: `Show the backups of ${name}`, icon: icons.Schedule, run: show("backups") },
      { name: `Restore ${name}`, icon: icons.Restore, run: () => restore(name) },
    ),
  ];
}

function entriesOf(cluster: Cluster): Entry[] {
  const { name, operation } = cluster;
  const show = (tab?: ClusterTab) => () => go({ screen: "cluster", name, tab });
  return [
    { name: `Open ${name}`, icon: icons.Clusters, run: show() },
    ...(operation?.resumable ? [{ name: `Resume ${name}`, icon: icons.Resume, run: () => resume(name) }] : []),
    { name: `Diagnose ${name}`, icon: icons.Diagnosis, run: show("diagnosis") },
    { name: `Show the capacity and endpoints of ${name}`, icon: icons.Gauge, run: show("capacity") },
    { name: `Show the add-ons of ${name}`, icon: icons.Addons, run: show("addons") },
    { name: `Show the installations of ${name}`, icon: icons.Installation, run: show("installations") },
    ...careEntries(cluster),
    { name: `Merge the kubeconfig of ${name}`, icon: icons.Merge, run: () => mergeKubeconfig(name) },
    { name: `Export the kubeconfig of ${name}`, icon: icons.Export, run: () => exportKubeconfig(name) },
  ];
}

function accountEntries(account: AccountUse): Entry[] {
  const { name } = account;
  return [
    { name: `Create a cluster in the account ${name}`, icon: icons.Cloud, run: () => onCloud(name) },
    { name: `Check the account ${name}`, icon: icons.Shield, run: () => checkAccount(account) },
    { name: `Find leftovers in ${name}`, icon: icons.Search, run: () => searchAccount(account) },
    { name: `Replace the credentials of ${name}`, icon: icons.Key, run: () => replaceAccount(account) },
    { name: `Remove the account ${name}`, icon: icons.Trash, run: () => removeAccount(account) },
  ];
}

const entries: Entry[] = $derived([
  { name: "New cluster", icon: icons.Add, run: newCluster, key: "N" },
  ...SECTIONS.map(({ screen, name, icon }, index) => ({ name, icon, run: () => go({ screen }), key: `${index + 1}` })),
  ...(clusters.value ?? []).flatMap(entriesOf),
  ...(profiles.value ?? []).map(({ profile }) => ({
    name: `Create a cluster from the profile ${profile.name}`,
    icon: icons.File,
    run: () => createFrom(profile),
  })),
  ...(accounts.value ?? []).flatMap(accountEntries),
  { name: "Add a cloud account", icon: icons.Cloud, run: () => addAccount() },
  { name: "Create a cluster from a file", icon: icons.Folder, run: () => openProfileFile() },
  { name: "Import a kubeconfig", icon: icons.Import, run: openImport },
  ...listingBackends().map((backend) => ({
    name: `Import from ${backend.title}`,
    icon: icons.FromCloud,
    run: () => importFromService(backend),
  })),
  { name: "Adopt a cluster", icon: icons.Adopt, run: adoptCluster },
  { name: "Restore from a backup", icon: icons.Restore, run: () => restore() },
  ...(["light", "dark", "system"] as const).map((theme) => ({
    name: `Use the ${theme} theme`,
    icon: icons.Theme,
    run: () => setTheme(theme),
  })),
  { name: "Quit", icon: icons.Quit, run: desktop.close, key: "Q" },
]);

function choose(entry: Entry) {
  close();
  entry.run();
}
</script>

<Dialog.Root bind:open={() => true, () => close()}>
  <Dialog.Portal>
    <Dialog.Overlay class="scrim" />
    <Dialog.Content class="dialog" aria-label="Command palette" preventScroll={false}>
      <Command.Root loop>
        <div class="row query">
          <icons.Search class="faint" />
          <Command.Input placeholder="Go to a cluster, or run a command" aria-label="Command" />
          <kbd>Esc</kbd>
        </div>
        <div class="results" {@attach scrollsByKeyboard}>
          <Command.List aria-label="Commands">
            <Command.Viewport>
              <Command.Empty class="menu-item muted">Nothing matches.</Command.Empty>
              {#each entries as entry (entry.name)}
                <Command.Item class="menu-item" value={entry.name} onSelect={() => choose(entry)}>
                  <entry.icon /><span class="grow clip">{entry.name}</span>
                  {#if entry.key}
                    <kbd>{MODIFIER} {entry.key}</kbd>
                  {/if}
                </Command.Item>
              {/each}
            </Command.Viewport>
          </Command.List>
        </div>
      </Command.Root>
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
.query {
  padding: 0 15px;
  border-bottom: 1px solid var(--border);
}
.query :global(input) {
  flex: 1;
  height: 46px;
  border: 0;
  outline: 0;
  background: none;
  font-size: 14px;
}
.results {
  max-height: 372px;
  padding: 6px;
  overflow-y: auto;
}
</style>
