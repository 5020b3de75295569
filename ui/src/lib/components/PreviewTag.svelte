<!-- @component Marks a backend that relies on something that its tests do not run. -->
<script lang="ts">
import type { BackendInfo } from "../api/generated";

let { backend }: { backend: BackendInfo } = $props();
</script>

{#if backend.preview}
  <span class="tag" data-tone="warn" title={backend.preview}>Preview</span>
{/if}

<style>
.tag {
  background: var(--tint);
  box-shadow: inset 0 0 0 1px var(--edge);
  color: var(--tone);
}
</style>
