<!-- @component One row of a settings card: what it is on the left, its control on the right. -->
<script lang="ts">
import type { Snippet } from "svelte";

let { name, text, children }: { name: string; text: string; children: Snippet } = $props();
</script>

<div class="row setting">
  <div class="grow">
    <strong>{name}</strong>
    <p class="muted small wrap">{text}</p>
  </div>
  {@render children()}
</div>

<style>
.setting {
  gap: 16px;
  padding: 12px 16px;
}
</style>
