<!-- @component The lines of one step, or of all. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { LogLine, Problem } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import CopyButton from "$lib/components/CopyButton.svelte";
import Failure from "$lib/components/Failure.svelte";
import Highlight from "$lib/components/Highlight.svelte";
import Tail from "$lib/components/Tail.svelte";
import { matches, timeOfDay } from "$lib/format";
import { onEachChange } from "$lib/state/live.svelte";
import { sieve } from "./sieve";

let { operation, step, search }: { operation: number; step: string | null; search: string } = $props();

/** The most lines that one call gives. */
const PAGE = 5000;

let lines = $state.raw<LogLine[]>([]);
let problem = $state.raw<Problem>();
const wanted = $derived(search.trim());
const searchFor = (text: string) => sieve((line: LogLine) => matches(text, line.text, step ? null : line.step));
const found = $derived(searchFor(wanted));
const shown = $derived(wanted ? found(lines) : lines);

async function readMore() {
  try {
    let page: LogLine[];
    do {
      page = await call("logs", { operation, step, after: lines.at(-1)?.id ?? 0 });
      if (page.length > 0) lines = lines.concat(page);
    } while (page.length === PAGE);
    problem = undefined;
  } catch (error) {
    problem = asProblem(error);
  }
}

onEachChange(readMore, { paced: true });
</script>

<div class="lines">
  {#if problem}
    <div class="none"><Failure {problem} /></div>
  {:else if shown.length === 0}
    <p class="none faint">{lines.length > 0 ? "No line matches." : "Nothing has been logged."}</p>
  {:else}
    <Tail lines={shown} label="Log lines">
      {#snippet line(line)}
        <div class="line mono">
          <span class="faint">{timeOfDay(line.at)}</span>
          {#if !step}
            <span class="muted clip step">{line.step}</span>
          {/if}
          <span class="grow wrap text"><Highlight text={line.text} {wanted} /></span>
        </div>
      {/snippet}
    </Tail>
    <div class="copy">
      <CopyButton label="Copy these lines" text={() => shown.map((line) => `${line.step} ${line.text}`).join("\n")} />
    </div>
  {/if}
</div>

<style>
.lines {
  position: relative;
  flex: 1;
  min-height: 0;
  padding: 6px 0;
  background: var(--sunken);
}
.none {
  padding: 8px var(--gutter);
}
.line {
  display: flex;
  gap: 14px;
  padding: 0 52px 0 var(--gutter);
  font-size: 11.5px;
  line-height: 19px;
}
.step {
  flex: none;
  width: 24ch;
}
.text {
  white-space: pre-wrap;
}
.copy {
  position: absolute;
  top: 6px;
  right: 20px;
}
</style>
