<!-- @component The oldest open prompt, and the passing note. -->
<script lang="ts">
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Prose from "$lib/components/Prose.svelte";
import { Done } from "$lib/icons";
import { prompts } from "$lib/state/prompts.svelte";
import QuestionDialog from "./QuestionDialog.svelte";
</script>

{#each prompts.queue.slice(0, 1) as prompt (prompt)}
  {const close = () => prompt.settle(false)}
  {#if prompt.kind === "question"}
    <QuestionDialog asking={prompt.asking} settle={prompt.settle} />
  {:else if prompt.kind === "failure"}
    <Modal topmost title={prompt.title} {close}><Failure problem={prompt.problem} /></Modal>
  {:else}
    {const { title, text, items, command, action, dismiss } = $derived(prompt.confirmation)}
    <Modal
      topmost
      {title}
      {text}
      {dismiss}
      {close}
      action={{ name: action, danger: true, run: () => prompt.settle(true) }}
    >
      {#if items?.length}
        <ul class="card divided">
          {#each items as item}
            <li class="wrap"><Prose text={item} /></li>
          {/each}
        </ul>
      {/if}
      {#if command}
        <Command {command} />
      {/if}
    </Modal>
  {/if}
{/each}

<div class="notes" role="status">
  {#if prompts.note}
    <p class="row note wrap" data-tone="good"><Done class="toned" />{prompts.note}</p>
  {/if}
</div>

<style>
li {
  padding: 8px 12px;
}
.notes {
  position: fixed;
  z-index: 40;
  bottom: 10px;
  left: 10px;
  pointer-events: none;
}
.note {
  max-width: 460px;
  padding: 8px 10px;
  border: 1px solid var(--border);
  border-radius: 8px;
  background: var(--surface);
  box-shadow: 0 8px 24px var(--shadow);
}
</style>
