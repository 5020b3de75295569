<!-- @component What builds a cluster, and why that is a preview if it is one. `children` go beside its name. -->
<script lang="ts">
import type { Snippet } from "svelte";
import type { BackendInfo } from "../api/generated";
import { Preview } from "../icons";
import { backendIcon } from "../status";
import PreviewTag from "./PreviewTag.svelte";

let { backend, children }: { backend: BackendInfo; children?: Snippet } = $props();

const Glyph = $derived(backendIcon(backend));
</script>

<div>
  <div class="row heading">
    <Glyph class="muted" />
    <h2 class="clip">{backend.title}</h2>
    <span class="row grow"><PreviewTag {backend} /></span>
    {@render children?.()}
  </div>
  <p class="small muted">{backend.summary}</p>
  {#if backend.preview}
    <p class="small muted why" data-tone="warn"><Preview class="toned" />{backend.preview}</p>
  {/if}
</div>

<style>
.heading {
  height: 28px;
}
.why {
  display: flex;
  gap: 8px;
  margin-top: 6px;
}
.why :global(svg) {
  margin-top: 1px;
}
</style>
