<!-- @component The command line that does the same as the window. -->
<script lang="ts">
import CopyButton from "./CopyButton.svelte";

let { command }: { command: string } = $props();
</script>

<div class="row command">
  <code class="faint" aria-hidden="true">$</code>
  <code class="grow wrap">{command}</code>
  <CopyButton text={command} label="Copy the command" />
</div>

<style>
.command {
  padding: 2px 2px 2px 12px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--sunken);
  text-align: left;
}
</style>
