<!-- @component The machines that a reading leaves out, and the way to have them in it. -->
<script lang="ts">
import type { Problem } from "$lib/api/generated";
import { questionsOf } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import { Warning } from "$lib/icons";
import { ask } from "$lib/state/tasks.svelte";

let { title, problems, retry }: { title: string; problems: Problem[]; retry: () => void } = $props();
</script>

{#if problems.length > 0}
  <Notice tone="warn" icon={Warning} {title}>
    <ProblemList {problems} />
    {#snippet actions()}
      {#if questionsOf(problems).length > 0}
        <Button compact onclick={async () => (await ask(problems)) && retry()}>Answer…</Button>
      {/if}
    {/snippet}
  </Notice>
{/if}
