<!-- @component Holds the place of something that is on its way. -->
<div class="stack" role="status" aria-label="Loading">
  {#each [42, 68, 55] as width}<div class="skeleton" style:width="{width}%"></div>{/each}
</div>
