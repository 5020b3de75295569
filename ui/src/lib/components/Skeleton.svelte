<!-- @component Holds the place of something that is on its way. -->
<script lang="ts">
const WIDTHS = [42, 68, 55];
</script>

<div class="stack" role="status" aria-label="Loading">
  {#each WIDTHS as width}
    <div class="skeleton" style:width="{width}%"></div>
  {/each}
</div>
