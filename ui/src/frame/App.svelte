<!-- @component The frame around every screen, and the subscriptions that keep all of them current. -->
<script lang="ts">
import { getCurrentWindow } from "@tauri-apps/api/window";
import { onMount, untrack } from "svelte";
import { desktop, subscribe, type Unfinished } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import { changed, onEachChange } from "$lib/state/live.svelte";
import { confirm } from "$lib/state/prompts.svelte";
import { go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import {
  accounts,
  backends,
  clusters,
  dropPulsesOfForgotten,
  profiles,
  providers,
  settings,
  watchFleet,
} from "$lib/state/world.svelte";
import { opened as accountDialog } from "../screens/accounts/opening.svelte";
import { opened as careDialog } from "../screens/care/begin.svelte";
import { dock } from "../screens/dock/dock.svelte";
import { createFrom } from "../screens/editor/session.svelte";
import Import from "../screens/import/Import.svelte";
import Drawer from "./Drawer.svelte";
import { quitting } from "./quitting";
import Screen from "./Screen.svelte";
import Sidebar from "./Sidebar.svelte";
import { onShortcut } from "./shortcuts";

let paletteOpen = $state(false);
let askingToClose = false;
let hasFont = $state(false);
let windowTheme = "system";

// Text is laid out once, in the font that it keeps.
void document.fonts.load('13px "Inter Variable"').finally(() => (hasFont = true));
const isReady = $derived(
  hasFont && Boolean(settings.value && (clusters.value || clusters.problem) && (backends.value || backends.problem)),
);

for (const value of [clusters, profiles, settings, accounts]) onEachChange(value.refresh);
void providers.refresh();
void backends.refresh();

$effect(() => {
  if (clusters.value) untrack(dropPulsesOfForgotten);
});

$effect(() => {
  const theme = settings.value?.theme;
  if (!theme) return;
  document.documentElement.dataset.theme = theme;
  // Even an unchanged theme has the toolkit read its styles again.
  if (theme !== windowTheme) void getCurrentWindow().setTheme(theme === "system" ? null : theme);
  windowTheme = theme;
});

async function askBeforeClosing(unfinished: Unfinished) {
  if (askingToClose) return;
  askingToClose = true;
  const agreed = await confirm(quitting(unfinished));
  askingToClose = false;
  if (agreed) await desktop.quit();
}

/** The web view's own menu is for text; elsewhere it would offer Back and Reload. */
function onContextMenu(event: MouseEvent) {
  if (!(event.target as Element).matches("input, textarea") && getSelection()?.isCollapsed) event.preventDefault();
}

onMount(() => {
  void desktop.onCloseRequested(askBeforeClosing);
  void attempt("Could not open the profile", desktop.openingProfile).then((profile) => profile && createFrom(profile));
  void desktop.onOpenCluster((name) => go({ screen: "cluster", name }));
  return subscribe("changes", {}, changed, changed);
});
onMount(watchFleet);
</script>

<svelte:window
  oncontextmenu={onContextMenu}
  onkeydown={(event) => onShortcut(event, () => (paletteOpen = !paletteOpen))}
/>

{#if settings.problem && !settings.value}
  <main class="stack closed">
    <h1>Slipway cannot open its data folder</h1>
    <Failure problem={settings.problem} />
    <div><Button onclick={desktop.quit}>Quit</Button></div>
  </main>
{:else if isReady}
  <!-- Not before the theme and the first screen are known, so that neither flashes by. -->
  <div class="frame">
    <Sidebar openPalette={() => (paletteOpen = true)} />
    <div class="right">
      <Screen />
      {#if dock.panels.length > 0}
        {#await import("../screens/dock/Dock.svelte") then { default: Dock }}
          <Dock />
        {/await}
      {/if}
      <Drawer />
    </div>
  </div>
  {#if accountDialog()}
    {#await import("../screens/accounts/AccountDialogs.svelte") then { default: AccountDialogs }}
      <AccountDialogs />
    {/await}
  {/if}
  {#if careDialog()}
    {#await import("../screens/care/CareDialogs.svelte") then { default: CareDialogs }}
      <CareDialogs />
    {/await}
  {/if}
  <Import />
  {#await import("./Palette.svelte") then { default: Palette }}
    {#if paletteOpen}
      <Palette close={() => (paletteOpen = false)} />
    {/if}
  {/await}
{/if}
<!-- Dialogs and menus are a third of the script, so they follow the first screen. -->
{#if isReady || settings.problem}
  {#await import("./Prompts.svelte") then { default: Prompts }}
    <Prompts />
  {/await}
{/if}

<style>
.frame {
  display: grid;
  grid-template: 100% / 208px minmax(0, 1fr);
  height: 100%;
}
.right {
  display: flex;
  flex-direction: column;
  min-height: 0;
}
.closed {
  max-width: 560px;
  margin: 0 auto;
  padding-top: 28vh;
}
</style>
