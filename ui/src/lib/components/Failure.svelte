<!-- @component A problem, if there is one, as a notice. -->
<script lang="ts">
import type { ErrorCode, Problem } from "../api/generated";
import { CloudOff, Failed, Gauge, type Icon, Lock, Retry, Unreachable } from "../icons";
import Button from "./Button.svelte";
import Notice from "./Notice.svelte";
import ProblemList from "./ProblemList.svelte";

let { problem, title, retry }: { problem: Problem | null | undefined; title?: string; retry?: () => void } = $props();

const ICONS: Partial<Record<ErrorCode, Icon>> = {
  unreachable: Unreachable,
  unauthorised: Lock,
  forbidden: Lock,
  "needs-answer": Lock,
  "secrets-unavailable": Lock,
  quota: Gauge,
  capacity: CloudOff,
};
</script>

{#snippet again()}
  <Button compact icon={Retry} onclick={() => retry?.()}>Try again</Button>
{/snippet}

{#if problem}
  <Notice
    tone={problem.question ? "warn" : "bad"}
    icon={ICONS[problem.code] ?? Failed}
    {title}
    actions={retry && again}
  >
    <ProblemList problems={[problem]} />
  </Notice>
{/if}
