<!-- @component Rebuilding, replacing and removing a node. Each ends in a plan. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { BackendInfo } from "$lib/api/generated";
import { can, takes } from "$lib/backends";
import Menu from "$lib/components/Menu.svelte";
import { Minus, Rebuild, Retry, Trash } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { rebuild, rotate } from "../care/begin.svelte";
import ReplaceDialog from "../care/ReplaceDialog.svelte";
import { isOnCloud, removeHost } from "../editor/draft";
import { editCluster } from "../editor/session.svelte";
import { shrinkPool } from "../editor/sites";

type Props = { cluster: string; backend: BackendInfo; node: string; pool: string | null };
let { cluster, backend, node, pool }: Props = $props();

const profile = live(() => call("cluster_profile", { name: cluster }));
const made = $derived(profile.value?.pools.some((each) => each.name === pool && isOnCloud(each)));
let replacing = $state(false);

const shrink = () => editCluster(cluster, (draft) => shrinkPool(draft, pool));

async function remove() {
  const address = await attempt(`Could not edit ${node}`, () => call("node_address", { name: cluster, node }));
  if (address) await editCluster(cluster, (profile) => removeHost(profile, address));
}

const items = $derived.by(() => {
  const replace = { name: "Replace…", icon: Retry, run: () => (replacing = true) };
  const rotatePool = { name: "Rotate its pool…", icon: Rebuild, run: () => rotate(cluster, pool ?? undefined) };
  if (made) {
    return [
      can(backend, "replace-node") ? replace : rotatePool,
      { name: "Shrink its pool by one…", icon: Minus, risky: true, run: shrink },
    ];
  }
  // It is in a pool that the profile does not have, and so not Slipway's to change.
  if (!takes(backend, "pools.hosts")) return [];
  return [
    { name: "Rebuild…", icon: Rebuild, run: () => rebuild(cluster, node) },
    replace,
    { name: "Remove…", icon: Trash, risky: true, run: remove },
  ];
});
</script>

{#if items.length > 0}
  <Menu label="More for this node" {items} />
{/if}

{#if replacing}
  <ReplaceDialog name={cluster} machine={node} close={() => (replacing = false)} />
{/if}
