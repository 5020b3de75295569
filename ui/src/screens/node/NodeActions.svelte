<!-- @component Rebuilding, replacing and removing a node. Each ends in a plan. -->
<script lang="ts">
import { call } from "$lib/api/client";
import Menu from "$lib/components/Menu.svelte";
import { Minus, Rebuild, Retry, Trash } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { rebuild } from "../care/begin.svelte";
import ReplaceDialog from "../care/ReplaceDialog.svelte";
import { isOnCloud, removeHost } from "../editor/draft";
import { editCluster } from "../editor/session.svelte";
import { shrinkPool } from "../editor/sites";

let { cluster, node, pool }: { cluster: string; node: string; pool: string | null } = $props();

const profile = live(() => call("cluster_profile", { name: cluster }));
const made = $derived(profile.value?.pools.some((each) => each.name === pool && isOnCloud(each)));
let replacing = $state(false);

const shrink = () => editCluster(cluster, (draft) => shrinkPool(draft, pool));

async function remove() {
  const address = await attempt(`Could not edit ${node}`, () => call("node_address", { name: cluster, node }));
  if (address) await editCluster(cluster, (profile) => removeHost(profile, address));
}
</script>

<Menu
  label="More for this node"
  items={made
    ? [
        { name: "Replace…", icon: Retry, run: () => (replacing = true) },
        { name: "Shrink its pool by one…", icon: Minus, risky: true, run: shrink },
      ]
    : [
        { name: "Rebuild…", icon: Rebuild, run: () => rebuild(cluster, node) },
        { name: "Replace…", icon: Retry, run: () => (replacing = true) },
        { name: "Remove…", icon: Trash, risky: true, run: remove },
      ]}
/>

{#if replacing}
  <ReplaceDialog name={cluster} machine={node} close={() => (replacing = false)} />
{/if}
