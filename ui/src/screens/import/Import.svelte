<!-- @component Takes files that are dropped anywhere on the window, and draws the import dialog. -->
<script lang="ts">
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { onMount } from "svelte";
import { Adopt } from "$lib/icons";
import { dropTaker } from "$lib/state/drops.svelte";
import { showFiles, shownSources } from "./opening.svelte";

const sources = $derived(shownSources());
const taker = $derived(dropTaker() ?? { invitation: "Drop kubeconfigs to see what they hold", take: showFiles });
let hovering = $state(false);

onMount(() => {
  const listening = getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type === "over") return;
    hovering = payload.type === "enter" && payload.paths.length > 0;
    if (payload.type === "drop" && payload.paths.length > 0) taker.take(payload.paths);
  });
  return () => void listening.then((stop) => stop());
});
</script>

{#if sources}
  {#await import("./ImportDialog.svelte") then { default: ImportDialog }}
    <ImportDialog {sources} />
  {/await}
{/if}
{#if hovering}
  <div class="scrim topmost target" role="status">
    <div class="card row"><Adopt /><strong>{taker.invitation}</strong></div>
  </div>
{/if}

<style>
.target {
  display: grid;
  place-items: center;
  outline: 2px dashed var(--accent);
  outline-offset: -12px;
  pointer-events: none;
}
.card {
  padding: 16px 20px;
  box-shadow: 0 16px 48px var(--shadow);
}
</style>
