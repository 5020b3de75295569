<!-- @component One kubectl command at a time. Up and down recall earlier ones. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { CommandOutput } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import { Close, Terminal } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { Task } from "$lib/state/tasks.svelte";

let { name }: { name: string } = $props();

const SUGGESTION = "get pods --all-namespaces";
const history: string[] = [];
const task = new Task();
let recalled = 0;
let line = $state("");
let output = $state.raw<CommandOutput & { line: string }>();

function run(event: SubmitEvent) {
  event.preventDefault();
  const entered = line.trim().replace(/^kubectl\s+/, "") || SUGGESTION;
  recalled = history.push(entered);
  line = "";
  output = undefined;
  void task.run(
    () => call("run_kubectl", { name, line: entered }),
    (result) => (output = { ...result, line: entered }),
  );
}

function recall(event: KeyboardEvent) {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  recalled = Math.min(history.length, Math.max(0, recalled + by));
  line = history[recalled] ?? "";
}
</script>

<section aria-label="kubectl">
  {#if task.problem}
    <div class="output"><Failure problem={task.problem} /></div>
  {:else if output}
    <div class="output" {@attach scrollsByKeyboard}>
      <pre class="faint">$ kubectl {output.line}{output.status === 0 ? "" : ` (exit status ${output.status})`}</pre>
      <pre>{output.stdout}</pre>
      <pre class={{ toned: output.status !== 0 }} data-tone="bad">{output.stderr}</pre>
    </div>
  {/if}
  <form class="row" onsubmit={run}>
    <Terminal class="faint" /><code class="muted">kubectl</code>
    <input
      class="input mono"
      aria-label="kubectl arguments"
      placeholder={SUGGESTION}
      spellcheck="false"
      autocomplete="off"
      bind:value={line}
      onkeydown={recall}
    >
    <Button type="submit" busy={task.busy}>Run</Button>
    {#if output}
      <Button kind="quiet" icon={Close} label="Clear the output" onclick={() => (output = undefined)} />
    {/if}
  </form>
</section>

<style>
section {
  flex: none;
  border-top: 1px solid var(--border);
  background: var(--sunken);
}
.output {
  max-height: 36vh;
  padding: 12px var(--gutter) 4px;
  overflow: auto;
}
pre {
  font-size: 11.5px;
  line-height: 18px;
}
form {
  padding: 10px var(--gutter);
}
</style>
