<!-- @component Problems, each with its subject, cause and remedy. -->
<script lang="ts">
import type { Problem } from "../api/generated";
import { foldProblems } from "../api/problems";
import { some } from "../format";
import { scrollsByKeyboard } from "../keyboard";
import Prose from "./Prose.svelte";

let { problems, showSubjects = true }: { problems: Problem[]; showSubjects?: boolean } = $props();
</script>

<ul {@attach scrollsByKeyboard}>
  {#each foldProblems(problems) as { problem, subjects }}
    <li class="wrap">
      <p class="cause">
        {#if showSubjects && subjects.length > 0}
          <strong>{some(subjects)}:</strong>{" "}
        {/if}<Prose text={problem.cause} />
      </p>
      {#if problem.remedy}
        <p class="muted"><Prose text={problem.remedy} /></p>
      {/if}
    </li>
  {/each}
</ul>

<style>
ul {
  max-height: 26vh;
  overflow-y: auto;
}
li + li {
  margin-top: 8px;
}
.cause {
  white-space: pre-wrap;
}
</style>
