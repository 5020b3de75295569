<!-- @component A table row that opens something when clicked. For the keyboard it must hold a button that does too. -->
<script lang="ts">
import type { Snippet } from "svelte";

let { open, children }: { open: () => void; children: Snippet } = $props();
</script>

<tr class="opens" onclick={(event) => (event.target as Element).closest("button") || open()}>
  {@render children()}
</tr>
