<!-- @component A message from the Rust side, with its `quoted` words in monospace. All of it stays text. -->
<script lang="ts">
let { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`\n]+)`/) as piece, index}
  {#if index % 2}
    <code>{piece}</code>
  {:else}
    {piece}
  {/if}
{/each}
