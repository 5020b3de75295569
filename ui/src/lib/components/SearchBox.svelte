<!-- @component Narrows a list. The slash key focuses it from anywhere on its screen. -->
<script lang="ts">
import { Search } from "../icons";

let { value = $bindable(), label }: { value: string; label: string } = $props();

function clearOnEscape(event: KeyboardEvent) {
  if (event.key === "Escape") value = "";
}
</script>

<div class="search">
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
  position: relative;
  flex: 100 1 110px;
  max-width: 210px;
  color: var(--text-faint);
}
.search :global(svg) {
  position: absolute;
  top: 7px;
  left: 8px;
  width: 14px;
  height: 14px;
}
input {
  height: 28px;
  padding-left: 28px;
}
</style>
