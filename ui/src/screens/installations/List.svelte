<!-- @component A cluster's installations, with their readiness and drift. -->
<script lang="ts">
import type { Installation } from "$lib/api/generated";
import Highlight from "$lib/components/Highlight.svelte";
import OpeningRow from "$lib/components/OpeningRow.svelte";
import Status from "$lib/components/Status.svelte";
import { arrowKeys } from "$lib/keyboard";
import { DRIFTED, lookOf } from "./words";

type Props = { installations: Installation[]; current?: string; search: string; open: (name: string) => void };
let { installations, current, search, open }: Props = $props();
</script>

<div class="card">
  <table class="table" {@attach arrowKeys("td .link")}>
    <thead>
      <tr>
        <th>Installation</th>
        <th>State</th>
        <th class="extra">Version</th>
        <th class="extra">Pods</th>
      </tr>
    </thead>
    <tbody>
      {#each installations as installation (installation.name)}
        {const { name, settings, reason, drift, podsReady, podsWanted } = $derived(installation)}
        <OpeningRow class={{ current: name === current }} open={() => open(name)}>
          <td>
            <button type="button" class="link wrap" aria-current={name === current} onclick={() => open(name)}>
              <Highlight text={name} wanted={search} />
            </button>
            <p class="small faint wrap"><Highlight text={settings.domain} wanted={search} /></p>
          </td>
          <td class="fades">
            <div class="row states">
              <Status look={lookOf(installation)} />
              {#if drift.length > 0}
                <Status look={DRIFTED} />
              {/if}
            </div>
            {#if reason && !current}
              <p class="small muted wrap">{reason.replaceAll("`", "")}</p>
            {/if}
          </td>
          <td class="extra"><p class="clip version" title={settings.version}>{settings.version}</p></td>
          <td class="extra muted figures fades">{podsWanted || podsReady ? `${podsReady} of ${podsWanted}` : "–"}</td>
        </OpeningRow>
      {/each}
    </tbody>
  </table>
</div>

<style>
.card {
  overflow: hidden;
  container-type: inline-size;
}
.table :global(.current) {
  background: var(--hover);
  box-shadow: inset 2px 0 var(--accent);
}
.states {
  flex-wrap: wrap;
  gap: 0 12px;
}
.version {
  max-width: 120px;
}
@container (width < 440px) {
  .extra {
    display: none;
  }
}
</style>
