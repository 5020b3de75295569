<!-- @component A labelled control, with a hint or the problem with its value. -->
<script lang="ts">
import type { Snippet } from "svelte";
import type { Problem } from "../api/generated";
import Prose from "./Prose.svelte";

type Control = { id: string; "aria-describedby": string; "aria-invalid": boolean };
type Props = {
  label: string;
  hint?: string;
  problem?: Pick<Problem, "cause" | "remedy">;
  children: Snippet<[Control]>;
};
let { label, hint, problem, children }: Props = $props();
const id = $props.id();
</script>

<div class="field">
  <label for={id}>{label}</label>
  {@render children({ id, "aria-describedby": `${id}-about`, "aria-invalid": problem !== undefined })}
  {#if problem}
    <p id="{id}-about" class="small toned wrap" data-tone="bad">
      <Prose text="{problem.cause} {problem.remedy ?? ""}" />
    </p>
  {:else if hint}
    <p id="{id}-about" class="small faint wrap"><Prose text={hint} /></p>
  {/if}
</div>

<style>
.field {
  display: flex;
  flex-direction: column;
  gap: 4px;
  min-width: 0;
}
label {
  color: var(--text-muted);
  font-size: 12px;
  font-weight: 520;
}
</style>
