<!-- @component A part of a form that most people leave closed. -->
<script lang="ts">
import type { Snippet } from "svelte";
import { ChevronDown, ChevronRight } from "../icons";

let { name, open = $bindable(false), children }: { name: string; open?: boolean; children: Snippet } = $props();
</script>

<button type="button" class="row link muted" aria-expanded={open} onclick={() => (open = !open)}>
  {#if open}
    <ChevronDown />
  {:else}
    <ChevronRight />
  {/if}
  {name}
</button>
{#if open}
  <div class="stack">{@render children()}</div>
{/if}

<style>
button {
  gap: 4px;
  align-self: flex-start;
  margin-left: -3px;
  padding-right: 4px;
}
</style>
