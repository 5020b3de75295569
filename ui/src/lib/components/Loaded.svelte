<!-- @component Shows a live value once it is there; until then a placeholder, or why it cannot be read. -->
<script lang="ts" generics="T">
import type { Snippet } from "svelte";
import type { Live } from "../state/live.svelte";
import Failure from "./Failure.svelte";
import Skeleton from "./Skeleton.svelte";

let { from, children }: { from: Live<T>; children: Snippet<[T]> } = $props();
</script>

{#if from.problem}
  <div class="inset"><Failure problem={from.problem} retry={from.refresh} /></div>
{/if}
{#if from.value !== undefined}
  {@render children(from.value)}
{:else if !from.problem}
  <div class="inset"><Skeleton /></div>
{/if}

<style>
.inset {
  padding: 16px;
}
</style>
