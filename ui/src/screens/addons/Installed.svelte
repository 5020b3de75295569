<!-- @component A cluster's add-ons: what the profile wants of each, against what the cluster has. -->
<script lang="ts">
import type { AddonStatus } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Highlight from "$lib/components/Highlight.svelte";
import Menu from "$lib/components/Menu.svelte";
import Prose from "$lib/components/Prose.svelte";
import Status from "$lib/components/Status.svelte";
import { some } from "$lib/format";
import { Next, Reveal, Trash } from "$lib/icons";
import Badge from "./Badge.svelte";
import type { Catalogue } from "./catalogue.svelte";
import { STATES } from "./looks";

type Props = {
  addons: AddonStatus[];
  catalogue: Catalogue;
  search: string;
  /** Other work has the cluster. */
  disabled: boolean;
  remove: (addon: AddonStatus) => void;
  reveal: (addon: AddonStatus, key: string, label: string) => void;
};
let { addons, catalogue, search, disabled, remove, reveal }: Props = $props();

function actionsOf(addon: AddonStatus) {
  const options = catalogue.offerOf(addon.name)?.options;
  return [
    ...addon.generated.map((key) => {
      const label = options?.find((option) => option.key === key)?.label ?? key;
      return { name: `Show “${label}”…`, icon: Reveal, run: () => reveal(addon, key, label) };
    }),
    ...(addon.listed && !disabled ? [{ name: "Remove…", icon: Trash, risky: true, run: () => remove(addon) }] : []),
  ];
}
</script>

<div class="card">
  <table class="table">
    <thead>
      <tr>
        <th>Add-on</th>
        <th class="state">State</th>
        <th>Version</th>
        <th>Needed by</th>
        <th><span class="unseen">Actions</span></th>
      </tr>
    </thead>
    <tbody>
      {#each addons as addon (addon.name)}
        {const { name, title, state, detail, namespace, desiredVersion, actualVersion, neededBy } = $derived(addon)}
        {const offer = $derived(catalogue.offerOf(name))}
        {const actions = $derived(actionsOf(addon))}
        {const settable = $derived(offer ? offer.isChart || offer.options.length > 0 : addon.listed)}
        <tr>
          <td>
            <div class="row name">
              <Badge {offer} />
              <div class="grow">
                <strong class="wrap"><Highlight text={title} wanted={search} /></strong>
                <p class="small faint wrap">
                  {offer?.category === "preset" ? "Preset" : `In ${namespace}`}
                </p>
              </div>
            </div>
          </td>
          <td class="fades">
            <Status look={STATES[state]} />
            {#if detail}
              <p class="small muted wrap"><Prose text={detail} /></p>
            {/if}
          </td>
          <td class="figures fades">
            {#if actualVersion && desiredVersion && actualVersion !== desiredVersion}
              <span class="row versions">
                <span class="muted">{actualVersion}</span><Next class="faint" /><span class="unseen">should be</span>
                {desiredVersion}
              </span>
            {:else}
              <span class={{ faint: !actualVersion }}>{actualVersion ?? desiredVersion ?? "–"}</span>
            {/if}
          </td>
          <td class={neededBy.length > 0 ? "muted" : "faint"} title={neededBy.map(catalogue.titleOf).join(", ")}>
            {some(neededBy.map(catalogue.titleOf), 2) || (offer?.category === "network" ? "Every pod" : "–")}
          </td>
          <td class="actions">
            <div class="row">
              {#if settable && state !== "unwanted" && (addon.listed || offer?.category !== "network")}
                <Button compact {disabled} aria-label="Change {title}" onclick={() => catalogue.open(name)}
                  >Change…</Button
                >
              {/if}
              <span class="more">
                {#if actions.length > 0}
                  <Menu label="More for {title}" items={actions} />
                {/if}
              </span>
            </div>
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
.table td {
  padding-block: 8px;
}
.state {
  width: 32%;
}
.name {
  gap: 10px;
  line-height: 1.35;
}
.versions {
  position: relative;
  gap: 4px;
}
.more {
  display: flex;
  flex: none;
  width: 28px;
}
</style>
