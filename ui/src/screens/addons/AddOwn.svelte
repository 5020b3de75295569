<!-- @component The menu for a chart, a manifest or a catalogue of the user's own, and the dialog for the last. -->
<script lang="ts">
import Menu from "$lib/components/Menu.svelte";
import { Folder, Manifest, Package } from "$lib/icons";
import type { Catalogue } from "./catalogue.svelte";
import FolderDialog from "./FolderDialog.svelte";

/** `browse` shows the catalogue, once it has a new folder. */
let { catalogue, browse }: { catalogue: Catalogue; browse: () => void } = $props();
let choosing = $state(false);
</script>

<Menu
  text="Add your own"
  items={[
    { name: "Helm chart…", icon: Package, run: () => catalogue.openOwn("chart") },
    { name: "Manifest…", icon: Manifest, run: () => catalogue.openOwn("manifest") },
    { name: "Catalogue folder…", icon: Folder, run: () => (choosing = true) },
  ]}
/>
{#if choosing}
  <FolderDialog {catalogue} added={browse} close={() => (choosing = false)} />
{/if}
