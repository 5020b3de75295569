<!-- @component The sections, and every cluster with its health. -->
<script lang="ts">
import Status from "$lib/components/Status.svelte";
import { expiryWarning } from "$lib/expiry";
import { shortened } from "$lib/format";
import { underHosts } from "$lib/hosting";
import { Certificate, Search } from "$lib/icons";
import { MODIFIER } from "$lib/keyboard";
import { roughlyNow } from "$lib/state/clock";
import { go, route } from "$lib/state/router.svelte";
import { backendOf, clusters, pulses } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";
import logo from "../../../src-tauri/icons/icon.svg";
import { SECTIONS } from "./shortcuts";

let { openPalette }: { openPalette: () => void } = $props();

const at = $derived(route());
const section = $derived.by(() => {
  if (at.screen === "editor") return at.session.purpose === "profile" ? "profiles" : "clusters";
  if (at.screen === "restore") return "clusters";
  return at.screen === "operation" ? "activity" : at.screen;
});
</script>

<nav aria-label="Sections">
  <div class="row brand"><img src={logo} alt="" width="24" height="24">Slipway</div>
  <button type="button" class="row search" onclick={openPalette}>
    <Search /><span class="grow">Go to…</span><kbd>{MODIFIER} K</kbd>
  </button>
  {#each SECTIONS as { screen, name, icon: Glyph }, index}
    <button
      type="button"
      class="row item"
      title="{MODIFIER} {index + 1}"
      aria-current={section === screen ? "page" : undefined}
      onclick={() => go({ screen })}
    >
      <Glyph />{name}
    </button>
  {/each}
  {#if clusters.value?.length}
    <h3>Your clusters</h3>
    <div class="clusters">
      {#each underHosts(clusters.value.map((cluster) => ({ cluster }))) as { cluster, depth } (cluster.id)}
        {const here = $derived(at.screen === "cluster" && at.name === cluster.name)}
        {const expiry = $derived(expiryWarning(cluster.expiresAt, backendOf(cluster), roughlyNow()))}
        <button
          type="button"
          class="row item"
          style:padding-left="{10 + depth * 14}px"
          title={cluster.name}
          aria-current={here ? "page" : undefined}
          onclick={() => go({ screen: "cluster", name: cluster.name })}
        >
          <Status look={clusterLook(cluster, pulses.get(cluster.id))} iconOnly /><span class="grow clip"
            >{shortened(cluster.name, depth > 0 ? 17 : 19)}</span
          >
          {#if expiry}
            <Status look={{ ...expiry, icon: Certificate }} iconOnly />
          {/if}
        </button>
      {/each}
    </div>
  {/if}
</nav>

<style>
nav {
  display: flex;
  flex-direction: column;
  gap: 1px;
  padding: 0 10px 10px;
  border-right: 1px solid var(--border);
  background: var(--canvas);
}
.brand {
  flex: none;
  height: 55px;
  padding: 0 6px;
  font-size: 15px;
  font-weight: 650;
  letter-spacing: -0.015em;
}
.search {
  flex: none;
  height: 30px;
  margin-bottom: 10px;
  padding: 0 5px 0 9px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--surface);
  color: var(--text-faint);
}
.item {
  flex: none;
  gap: 9px;
  width: 100%;
  height: 30px;
  padding: 0 10px;
  border-radius: var(--radius);
  outline-offset: -2px;
  color: var(--text-muted);
  font-weight: 500;
}
.item:hover {
  background: var(--hover);
}
.item[aria-current] {
  background: var(--pressed);
  color: var(--text);
}
h3 {
  margin: 20px 10px 4px;
  color: var(--text-faint);
  font-size: 11px;
  font-weight: 520;
}
.clusters {
  overflow-y: auto;
}
</style>
