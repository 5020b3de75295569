<!-- @component Offers the stable release to a cluster that runs an older one. It stays away if the list cannot be read. -->
<script lang="ts">
import { call } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import { Live } from "$lib/state/live.svelte";
import { editCluster } from "../editor/session.svelte";

let { cluster, version }: { cluster: string; version: string } = $props();

const releases = new Live(() => call("releases"));
void releases.refresh();

const stable = $derived(releases.value?.[0]?.version);
</script>

{#if stable && stable.localeCompare(version, "en", { numeric: true }) > 0}
  <Button compact onclick={() => editCluster(cluster, (profile) => (profile.kubernetes = stable), "options")}
    >Upgrade to {stable}…</Button
  >
{/if}
