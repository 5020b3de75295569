<!-- @component The keys of the map and the table. -->
<script lang="ts">
import Modal from "$lib/components/Modal.svelte";
import { MODIFIER } from "$lib/keyboard";

let { close }: { close: () => void } = $props();

const KEYS = [
  [["←", "↑", "→", "↓", "Home", "End"], "Move"],
  [["N", "Shift N"], "Go to the next or previous unwell node"],
  [["Enter"], "Open the node's details"],
  [["Space", `${MODIFIER} click`], "Select the node, or let it go"],
  [["Shift arrow", "Shift click"], "Select a range"],
  [["G"], "Select the node's group"],
  [[`${MODIFIER} A`], "Select every node that is shown"],
  [["Esc"], "Clear the selection, or close the details"],
  [["/"], "Search"],
] as const;
</script>

<Modal title="Keys" text="They work while the map or the table has the focus." {close}>
  <dl class="facts">
    {#each KEYS as [keys, meaning]}
      <dt class="tags">
        {#each keys as key}
          <kbd>{key}</kbd>
        {/each}
      </dt>
      <dd>{meaning}</dd>
    {/each}
  </dl>
</Modal>
