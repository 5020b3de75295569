<!-- @component A dialog, open for as long as it is rendered. Enter submits it and Escape closes it. -->
<script lang="ts">
import { Dialog } from "bits-ui";
import type { Snippet } from "svelte";
import { scrollsByKeyboard } from "../keyboard";
import Button from "./Button.svelte";
import Prose from "./Prose.svelte";

type Props = {
  title: string;
  text?: string;
  close: () => void;
  dismiss?: string;
  action?: { name: string; run: () => void; busy?: boolean; disabled?: boolean; danger?: boolean };
  wide?: boolean;
  /** Wider still, for browsing. */
  vast?: boolean;
  /** Above any other dialog, such as the one whose call raised this question. */
  topmost?: boolean;
  children?: Snippet;
};
let { title, text, close, dismiss, action, wide, vast, topmost, children }: Props = $props();
let form = $state<HTMLFormElement>();

function submit(event: SubmitEvent) {
  event.preventDefault();
  // A dialog opened from within a form must not submit that form too.
  event.stopPropagation();
  if (!action?.busy && !action?.disabled) action?.run();
}

function focusFirstField(event: Event) {
  event.preventDefault();
  requestAnimationFrame(() => {
    // On a busy computer the user may have got to a field first.
    if (form?.contains(document.activeElement)) return;
    form?.querySelector<HTMLElement>(":is(input, textarea, select, footer button):enabled")?.focus();
  });
}
</script>

<Dialog.Root bind:open={() => true, () => close()}>
  <Dialog.Portal>
    <Dialog.Overlay class={["scrim", { topmost }]} />
    <Dialog.Content
      class={["dialog", { wide, vast, topmost }]}
      interactOutsideBehavior="ignore"
      preventScroll={false}
      onOpenAutoFocus={focusFirstField}
    >
      <form onsubmit={submit} bind:this={form}>
        <header>
          <Dialog.Title
            >{#snippet child({ props })}
              <h2 class="wrap" {...props}>{title}</h2>
            {/snippet}</Dialog.Title
          >
          {#if text}
            <Dialog.Description class="muted wrap"><Prose {text} /></Dialog.Description>
          {/if}
        </header>
        <div class="stack body" {@attach scrollsByKeyboard}>{@render children?.()}</div>
        <footer class="row">
          <Button onclick={() => close()}>{dismiss ?? (action ? "Cancel" : "Close")}</Button>
          {#if action}
            <Button
              type="submit"
              kind={action.danger ? "danger" : "primary"}
              busy={action.busy}
              disabled={action.disabled}
              >{action.name}</Button
            >
          {/if}
        </footer>
      </form>
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
form {
  display: flex;
  flex-direction: column;
  min-height: 0;
}
header {
  display: grid;
  gap: 4px;
  padding: 18px 20px 12px;
}
h2 {
  font-size: 15px;
}
.body {
  padding: 2px 20px 18px;
  overflow-y: auto;
}
/* Not `:empty`, which counts the blanks between blocks. */
.body:global(:not(:has(*))) {
  padding-bottom: 4px;
}
.body > :global(*) {
  flex: none;
}
footer {
  justify-content: flex-end;
  padding: 12px 20px;
  border-top: 1px solid var(--border);
  background: var(--sunken);
}
</style>
