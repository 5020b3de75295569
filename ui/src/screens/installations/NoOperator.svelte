<!-- @component A cluster that cannot host installations yet, and the add-ons that would let it. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster, Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Failure from "$lib/components/Failure.svelte";
import { Installation } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { Catalogue } from "../addons/catalogue.svelte";
import Dialogs from "../addons/Dialogs.svelte";
import { addCommand } from "../addons/entries";
import { withNeeds } from "../addons/offers";

let { cluster, pulse, disabled }: { cluster: Cluster; pulse: Pulse | undefined; disabled: boolean } = $props();

const OPERATOR = "mattermost-operator";
const recorded = live(() => call("cluster_profile", { name: cluster.name }));
const catalogue = new Catalogue(
  () => ({ profile: recorded.value, kubernetes: pulse?.serverVersion ?? cluster.kubernetes }),
  "installations",
);
const presets = $derived(
  catalogue.offers.filter(
    ({ category, needs }) => category === "preset" && withNeeds(needs, catalogue.offers).includes(OPERATOR),
  ),
);
</script>

<Failure problem={recorded.problem ?? catalogue.live.problem} />
<Empty
  icon={Installation}
  title="This cluster cannot host Mattermost yet"
  text="An installation is a Mattermost server that Slipway looks after. It needs the Mattermost Operator, which is an add-on."
  command={addCommand(cluster.name, { name: OPERATOR })}
>
  <Button
    kind="primary"
    busy={!catalogue.live.value && !catalogue.live.problem}
    disabled={disabled || !catalogue.offerOf(OPERATOR)}
    onclick={() => catalogue.open(OPERATOR)}
    >Add the operator…</Button
  >
  {#each presets as { name, title } (name)}
    <Button {disabled} onclick={() => catalogue.open(name)}>Add the preset “{title}”…</Button>
  {/each}
</Empty>
{#if recorded.value}
  <Dialogs {catalogue} profile={recorded.value} />
{/if}
