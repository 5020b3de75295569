<!-- @component A block of text to read and copy. -->
<script lang="ts">
import CopyButton from "./CopyButton.svelte";

let { text, label }: { text: string; label: string } = $props();
</script>

<div class="code">
  <pre>{text}</pre>
  <div class="copy"><CopyButton {text} label="Copy {label}" /></div>
</div>

<style>
.code {
  position: relative;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--sunken);
}
pre {
  padding: 10px 40px 10px 12px;
  line-height: 1.6;
  white-space: pre-wrap;
  word-break: break-all;
}
.copy {
  position: absolute;
  top: 4px;
  right: 4px;
}
</style>
