<!-- @component A labelled tick box, with a hint or the problem with its value. -->
<script lang="ts">
import type { Problem } from "../api/generated";
import Prose from "./Prose.svelte";

type Props = {
  label: string;
  hint?: string;
  problem?: Pick<Problem, "cause" | "remedy">;
  checked: boolean;
  disabled?: boolean;
};
let { label, hint, problem, checked = $bindable(), disabled }: Props = $props();
const id = $props.id();
</script>

<div>
  <label class="row"><input type="checkbox" aria-describedby={id} {disabled} bind:checked>{label}</label>
  {#if problem}
    <p {id} class="small toned wrap" data-tone="bad"><Prose text="{problem.cause} {problem.remedy ?? ""}" /></p>
  {:else if hint}
    <p {id} class="small faint"><Prose text={hint} /></p>
  {/if}
</div>

<style>
p {
  padding-left: 22px;
}
</style>
