<!-- @component What the marks mean. Each status is counted, and is a filter too. -->
<script lang="ts">
import type { Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import { figure } from "$lib/format";
import { Keys, SelectAll } from "$lib/icons";
import { legendOf, MEASURES, STANDINGS, type Standing } from "./faces";
import KeysDialog from "./KeysDialog.svelte";
import Mark from "./Mark.svelte";
import type { NodeView } from "./view.svelte";

let { view, pulse }: { view: NodeView; pulse: Pulse | undefined } = $props();

const FILTERS = Object.keys(STANDINGS) as Standing[];
let helping = $state(false);
const scale = $derived(view.form.value === "map" ? legendOf(view.scheme) : []);
const counts = $derived.by(() => {
  const [counts, nodes] = [{ ready: 0, "not-ready": 0, unknown: 0, pressure: 0, cordoned: 0 }, view.store.current];
  for (const { name } of view.found) {
    const node = nodes.get(name);
    if (node) counts[node.status]++;
    if (node?.cordoned) counts.cordoned++;
  }
  return counts;
});
const measured = $derived.by(() => {
  const { usage, counts } = pulse ?? {};
  if (!usage || !counts) return "No node is measured";
  const source = usage.source === "kubelets" ? "their kubelets" : "the metrics API";
  return `${figure(usage.nodes)} of ${figure(counts.total)} measured by ${source}`;
});

function toggle(standing: Standing) {
  const others = view.standings.filter((other) => other !== standing);
  view.standings = others.length < view.standings.length ? others : [...others, standing];
}
</script>

<footer class="small">
  {#if scale.length > 0}
    <ul class="row scale muted" aria-label="Legend">
      {#each scale as face}
        <li class="row"><Mark {face} />{face.word}</li>
      {/each}
      {#if MEASURES[view.scheme.colouring]}
        <li class="faint">{measured}</li>
      {/if}
    </ul>
  {/if}
  <div class="row last">
    <fieldset class="row grow fades" aria-label="Filter by status">
      {#each FILTERS as standing}
        {const face = $derived(STANDINGS[standing])}
        <button
          type="button"
          id="filter-{standing}"
          class={["row", counts[standing] === 0 && "faint"]}
          aria-label={face.word}
          aria-labelledby="filter-{standing} count-{standing}"
          aria-pressed={view.standings.includes(standing)}
          onclick={() => toggle(standing)}
        >
          <Mark {face} />{face.word}
          <strong id="count-{standing}" class="figures">{figure(counts[standing])}</strong>
        </button>
      {/each}
    </fieldset>
    <Button
      kind="quiet"
      icon={SelectAll}
      label={view.isFiltered ? `Select these ${figure(view.shown.length)}` : "Select all"}
      onclick={() => view.choice.select(view.shown.map((node) => node.name))}
    />
    <Button kind="quiet" icon={Keys} label="Keys" onclick={() => (helping = true)} />
  </div>
</footer>

{#if helping}
  <KeysDialog close={() => (helping = false)} />
{/if}

<style>
footer {
  flex: none;
  padding: 4px 10px 4px calc(var(--gutter) - 8px);
  border-top: 1px solid var(--border);
  container-type: inline-size;
}
.last {
  gap: 0;
}
fieldset {
  flex-wrap: wrap;
  gap: 0 2px;
  padding: 0;
  border: 0;
}
button {
  gap: 6px;
  height: 26px;
  padding: 0 8px;
  border-radius: var(--radius);
  white-space: nowrap;
}
button:hover {
  background: var(--hover);
}
button[aria-pressed="true"] {
  background: var(--pressed);
  box-shadow: inset 0 0 0 1px var(--accent);
}
.scale {
  flex-wrap: wrap;
  gap: 0 12px;
  padding: 4px 8px 2px;
  font-size: 11.5px;
}
@container (width < 720px) {
  button {
    gap: 4px;
    padding: 0 6px;
  }
  button.faint[aria-pressed="false"] {
    display: none;
  }
}
li {
  gap: 5px;
}
</style>
