<!-- @component The top of a screen: where the user is, and what can be done there. -->
<script lang="ts">
import type { Snippet } from "svelte";
import { ChevronRight } from "../icons";
import { go, type Route } from "../state/router.svelte";

type Props = { title: string; parent?: { name: string; route: Route }; beside?: Snippet; children?: Snippet };
let { title, parent, beside, children }: Props = $props();
</script>

<header class="row">
  {#if parent}
    <button type="button" class="link muted" onclick={() => go(parent.route)}>{parent.name}</button>
    <ChevronRight class="faint" />
  {/if}
  <h1 class="clip">{title}</h1>
  <div class="row grow beside">{@render beside?.()}</div>
  {@render children?.()}
</header>

<style>
header {
  flex: none;
  height: 56px;
  padding: 0 var(--gutter);
  border-bottom: 1px solid var(--border);
}
.link {
  font-weight: 450;
  white-space: nowrap;
}
.beside {
  gap: 12px;
  min-width: max-content;
  margin-left: 4px;
}
</style>
