<!-- @component Offers a newer release to a cluster that runs an older one. It stays away if the list cannot be read. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { BackendInfo } from "$lib/api/generated";
import { upgradeFor } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import { Live } from "$lib/state/live.svelte";
import { editCluster } from "../editor/session.svelte";

let { cluster, backend, version }: { cluster: string; backend: BackendInfo; version: string } = $props();

const releases = new Live(async () =>
  call("releases_for", { profile: await call("cluster_profile", { name: cluster }) }),
);
void releases.refresh();

const newer = $derived(upgradeFor(backend, releases.value?.map((release) => release.version) ?? [], version));
</script>

{#if newer}
  <Button compact onclick={() => editCluster(cluster, (profile) => (profile.kubernetes = newer), "options")}
    >Upgrade to {newer}…</Button
  >
{/if}
