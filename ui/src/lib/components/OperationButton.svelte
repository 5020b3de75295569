<!-- @component Cancel for an operation that runs; Resume for one that stopped short. -->
<script lang="ts">
import type { Operation } from "../api/generated";
import { Resume, Stopped } from "../icons";
import { cancel, resume, resuming } from "../operations";
import Button from "./Button.svelte";

let { operation, compact, primary }: { operation: Operation; compact?: boolean; primary?: boolean } = $props();
</script>

{#if operation.state === "running"}
  <Button {compact} icon={Stopped} disabled={operation.cancelRequested} onclick={() => cancel(operation)}
    >Cancel</Button
  >
{:else if operation.resumable}
  <Button
    {compact}
    kind={primary ? "primary" : undefined}
    icon={Resume}
    busy={resuming.has(operation.cluster)}
    onclick={() => resume(operation.cluster)}
    >Resume</Button
  >
{/if}
