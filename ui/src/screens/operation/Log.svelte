<!-- @component The heading of the log: whose it is, how that step stands, and the search. -->
<script lang="ts">
import type { OperationDetail } from "$lib/api/generated";
import SearchBox from "$lib/components/SearchBox.svelte";
import Status from "$lib/components/Status.svelte";
import { duration } from "$lib/format";
import { now } from "$lib/state/clock";
import { STEP } from "$lib/status";
import LogLines from "./LogLines.svelte";

type Props = { operation: OperationDetail; selected: string | null; select: (key: string | null) => void };
let { operation, selected, select }: Props = $props();

let search = $state("");
const step = $derived(operation.steps.find(({ key }) => key === selected));
const lane = $derived(operation.steps.filter((other) => other.lane === step?.lane));
const end = $derived(step?.state === "running" ? now() : step?.finishedAt);
</script>

<section aria-label="Log">
  <header class="row">
    {#if step}
      <button type="button" class="link muted" onclick={() => select(null)}>All steps</button>
      <span class="faint">/</span><code>{step.lane}</code><span class="faint">/</span>
      <select
        class="input"
        aria-label="Step"
        value={step.key}
        onchange={({ currentTarget }) => select(currentTarget.value)}
      >
        {#each lane as { key, title } (key)}
          <option value={key}>{title}</option>
        {/each}
      </select>
      <span class="small"><Status look={STEP[step.state]} /></span>
      <span class="grow small muted figures">
        {step.startedAt && end ? duration(end - step.startedAt) : ""}{step.attempts > 1
          ? ` · attempt ${step.attempts}`
          : ""}
      </span>
    {:else}
      <strong>All steps</strong>
      <span class="grow small faint">Choose a bar to see one step.</span>
    {/if}
    <SearchBox label="Search the log" bind:value={search} />
  </header>
  {#each [selected] as key (key)}
    <LogLines operation={operation.id} step={key} {search} />
  {/each}
</section>

<style>
section {
  display: flex;
  flex: 1 0 170px;
  flex-direction: column;
  min-height: 0;
  border-top: 1px solid var(--border);
}
header {
  flex: none;
  height: 44px;
  padding: 0 var(--gutter);
  border-bottom: 1px solid var(--border);
  white-space: nowrap;
}
select {
  width: auto;
  max-width: 280px;
  height: 28px;
}
</style>
