<!-- @component A profile, or other YAML, as text. It is checked as it is typed, and faulty lines are marked. -->
<script lang="ts">
import { call } from "../api/client";
import type { Problem } from "../api/generated";
import { asProblem, lineOf, parts } from "../api/problems";
import Failure from "./Failure.svelte";

type Props = {
  text: string;
  /** Why saving failed. The text's own problems take its place. */
  refusal?: Problem;
  label?: string;
  /** Throws what is wrong with the text. */
  check?: (text: string) => Promise<unknown>;
  compact?: boolean;
};
let {
  text = $bindable(),
  refusal,
  label = "Profile as YAML",
  check = (text) => call("parse_profile", { text }),
  compact,
}: Props = $props();

let problem = $state.raw<Problem>();
const lines = $derived(text.split("\n").length);
const faulty = $derived(new Set(problem ? parts(problem).map(lineOf) : []));

$effect(() => {
  const checked = text;
  const timer = setTimeout(async () => {
    const found = await check(checked).then(() => undefined, asProblem);
    if (checked === text) problem = found;
  }, 300);
  return () => clearTimeout(timer);
});
</script>

<div class={["editor mono", { compact }]}>
  <div class="sheet">
    <div class="numbers" aria-hidden="true">
      {#each { length: lines }, index}
        <div class={{ faulty: faulty.has(index + 1) }}>{index + 1}</div>
      {/each}
    </div>
    <textarea
      aria-label={label}
      aria-invalid={problem !== undefined}
      spellcheck="false"
      rows={lines + 1}
      bind:value={text}
    ></textarea>
  </div>
</div>
<Failure problem={problem ?? refusal} />

<style>
.editor {
  height: 44vh;
  overflow-y: auto;
  border: 1px solid var(--border-strong);
  border-radius: var(--radius);
  background: var(--sunken);
  line-height: 20px;
}
.compact {
  height: 138px;
}
.editor:focus-within {
  border-color: var(--accent);
}
.sheet {
  display: flex;
  min-height: 100%;
}
.numbers {
  padding: 8px 0;
  border-right: 1px solid var(--border);
  color: var(--text-faint);
  text-align: right;
}
.numbers div {
  min-width: 40px;
  padding: 0 8px;
}
.faulty {
  background: var(--danger-fill);
  color: var(--on-fill);
}
textarea {
  flex: 1;
  padding: 8px 12px;
  overflow-y: hidden;
  border: 0;
  outline: 0;
  background: none;
  resize: none;
  white-space: pre;
}
</style>
