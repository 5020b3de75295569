// Keyboard habits that several screens share.

import { tick } from "svelte";
import type { Attachment } from "svelte/attachments";

export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** Left and right go through the items in order; up and down go to the nearest one in that direction. */
export function arrowKeys(selector: string): Attachment<HTMLElement> {
  return (container) => {
    function move(event: KeyboardEvent) {
      const items = [...container.querySelectorAll<HTMLElement>(selector)];
      const index = items.indexOf(document.activeElement as HTMLElement);
      const current = items[index];
      if (!current || !event.key.startsWith("Arrow")) return;
      event.preventDefault();
      if (event.key === "ArrowLeft") items[index - 1]?.focus();
      else if (event.key === "ArrowRight") items[index + 1]?.focus();
      else nearest(current, items, event.key === "ArrowDown" ? 1 : -1)?.focus();
    }
    container.addEventListener("keydown", move);
    return () => container.removeEventListener("keydown", move);
  };
}

function nearest(from: HTMLElement, items: HTMLElement[], direction: 1 | -1): HTMLElement | undefined {
  const origin = from.getBoundingClientRect();
  return items
    .map((item) => {
      const box = item.getBoundingClientRect();
      return { item, along: (box.top - origin.top) * direction, across: Math.abs(box.left - origin.left) };
    })
    .filter(({ along }) => along > 1)
    .sort((a, b) => a.along - b.along || a.across - b.across)[0]?.item;
}

/** After a dialog's form has been refused: what is wrong may be out of view. */
export async function showFirstFault() {
  await tick();
  const dialog = [...document.querySelectorAll("[role=dialog]")].at(-1);
  const field = dialog?.querySelector<HTMLElement>("[aria-invalid=true]");
  field?.focus();
  (field ?? dialog?.querySelector("[role=alert]"))?.scrollIntoView({ block: "center" });
}

const TAB_STOP = ":is(button, input, select, textarea):enabled:not([tabindex='-1']), [tabindex='0']";

/** WebKit leaves a box that scrolls out of the tab order, so with no control in it the keyboard could not scroll it. */
export const scrollsByKeyboard: Attachment<HTMLElement> = (box) => {
  const sizes = new ResizeObserver(() => {
    const scrolls = box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
    if (scrolls && !box.querySelector(TAB_STOP)) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
  // A box of a fixed size begins to scroll when its children grow.
  function observeAll() {
    sizes.disconnect();
    for (const each of [box, ...box.children]) sizes.observe(each);
  }
  const children = new MutationObserver(observeAll);
  children.observe(box, { childList: true });
  observeAll();
  return () => {
    sizes.disconnect();
    children.disconnect();
  };
};
