<!-- @component Which nodes to show and how, and what to do with the selected ones. -->
<script lang="ts">
import SearchBox from "$lib/components/SearchBox.svelte";
import Segments from "$lib/components/Segments.svelte";
import { Label } from "$lib/icons";
import SelectionBar from "./SelectionBar.svelte";
import type { NodeView } from "./view.svelte";

let { view, drains }: { view: NodeView; drains: boolean } = $props();

function clearOnEscape(event: KeyboardEvent) {
  if (event.key === "Escape") view.selectorText = "";
}
</script>

<div class="toolbar small">
  <div class="row">
    <SearchBox label="Search nodes" bind:value={view.search} />
    <div class="with-icon selector">
      <Label />
      <input
        class={["input", { mono: view.selectorText }]}
        aria-label="Label selector"
        aria-invalid={Boolean(view.selector.problem)}
        aria-describedby="selector-problem"
        placeholder="Label selector"
        title="Such as env=prod, or env in (a,b)"
        spellcheck="false"
        autocomplete="off"
        bind:value={view.selectorText}
        onkeydown={clearOnEscape}
      >
    </div>
    <span class="grow"></span>
    <SelectionBar {view} {drains} />
    {#if view.form.value === "map"}
      <label class="row muted"
        ><span>Group</span>
        <select
          class={["input", { long: view.grouping.startsWith("label:") }]}
          aria-label="Group by"
          bind:value={view.grouping}
        >
          <option value="pool">Pool</option>
          <option value="zone">Zone</option>
          <option value="none">Nothing</option>
          <optgroup label="Label">
            {#each view.labelKeys as key (key)}
              <option value="label:{key}">{key}</option>
            {/each}
          </optgroup>
        </select>
      </label>
      <label class="row muted"
        ><span>Colour</span>
        <select class="input" aria-label="Colour by" bind:value={view.colouring.value}>
          <option value="status">Status</option>
          <option value="cpu">CPU</option>
          <option value="memory">Memory</option>
          <option value="version">Version</option>
        </select>
      </label>
    {/if}
    <Segments label="Show as" options={{ map: "Map", table: "Table" }} bind:value={view.form.value} />
  </div>
  {#if view.selector.problem}
    <p id="selector-problem" class="toned wrap" data-tone="bad" role="alert">
      {view.selector.problem} The selector is not applied.
    </p>
  {/if}
</div>

<style>
.toolbar {
  flex: none;
  padding: 9px var(--gutter);
  border-bottom: 1px solid var(--border);
  container-type: inline-size;
}
.selector {
  max-width: 300px;
}
label {
  flex: none;
  gap: 6px;
  margin-right: 6px;
}
select {
  width: 98px;
  height: 28px;
}
.long {
  width: min(210px, 20cqw);
}
p {
  margin-top: 6px;
}
/* A selection takes the room of the choices that only change the look. */
.toolbar :global([aria-label="Selection"] ~ label) {
  display: none;
}
@container (width < 860px) {
  .toolbar :global([aria-label="Selection"] ~ .segments) {
    display: none;
  }
}
</style>
