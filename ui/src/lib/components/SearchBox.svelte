<!-- @component Narrows a list. The slash key focuses it from anywhere on its screen. -->
<script lang="ts">
import { Search } from "../icons";

let { value = $bindable(), label }: { value: string; label: string } = $props();

function clearOnEscape(event: KeyboardEvent) {
  if (event.key === "Escape") value = "";
}
</script>

<div class="with-icon search">
  <Search />
  <input
    class="input"
    data-search
    aria-label={label}
    placeholder={label}
    spellcheck="false"
    bind:value
    onkeydown={clearOnEscape}
  >
</div>

<style>
.search {
  max-width: 210px;
}
</style>
