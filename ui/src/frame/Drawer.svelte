<!-- @component Work that is running or waits to be resumed. It stays put across screens. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import OperationButton from "$lib/components/OperationButton.svelte";
import Status from "$lib/components/Status.svelte";
import { duration } from "$lib/format";
import { ChevronDown, ChevronUp } from "$lib/icons";
import { now } from "$lib/state/clock";
import { go } from "$lib/state/router.svelte";
import { clusters } from "$lib/state/world.svelte";
import { operationLook, operationTitle } from "$lib/status";

let expanded = $state(true);
const operations = $derived(
  (clusters.value ?? [])
    .flatMap((cluster) => cluster.operation ?? [])
    .filter((operation) => operation.state === "running" || operation.resumable)
    .sort((a, b) => Number(b.state === "running") - Number(a.state === "running") || b.id - a.id),
);
</script>

{#if operations.length > 0}
  <aside aria-label="Operations">
    <ul class="grow">
      {#each expanded ? operations : operations.slice(0, 1) as operation (operation.id)}
        {const look = $derived(operationLook(operation))}
        <li data-tone={look.tone}>
          <Status {look} />
          <button type="button" class="link clip" onclick={() => go({ screen: "operation", id: operation.id })}>
            {operationTitle(operation)}
          </button>
          <progress aria-label="Steps done" max={operation.stepsTotal} value={operation.stepsDone}></progress>
          <span class="small muted figures">
            {operation.stepsDone} of {operation.stepsTotal} steps{operation.state === "running"
              ? ` · ${duration(now() - operation.startedAt)}`
              : ""}
          </span>
          <span class="action"><OperationButton {operation} compact /></span>
        </li>
      {/each}
    </ul>
    {#if operations.length > 1}
      <div class="fold">
        <Button
          compact
          kind="quiet"
          icon={expanded ? ChevronDown : ChevronUp}
          aria-expanded={expanded}
          onclick={() => (expanded = !expanded)}
        >
          {expanded ? "Fewer" : `${operations.length - 1} more`}
        </Button>
      </div>
    {/if}
  </aside>
{/if}

<style>
aside {
  display: flex;
  flex: none;
  gap: 8px;
  padding: 3px var(--gutter);
  border-top: 1px solid var(--border);
  background: var(--canvas);
}
ul {
  max-height: 140px;
  overflow-y: auto;
}
li {
  display: grid;
  grid-template-columns: 100px minmax(80px, 260px) minmax(40px, 1fr) 170px 96px;
  align-items: center;
  gap: 12px;
  height: 36px;
}
.action {
  display: flex;
  justify-content: flex-end;
  padding-right: 3px;
}
.fold {
  padding-top: 5px;
}
</style>
