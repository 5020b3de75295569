// What the user is asked before the window closes on unfinished work.

import type { Unfinished } from "$lib/api/client";
import type { Confirmation } from "$lib/state/prompts.svelte";
import { operationTitle } from "$lib/status";

const INTERRUPTS =
  "Quitting interrupts this work. What is done stays done, and Slipway offers to resume when it next starts.";
const STOPS_SYNCING =
  "A tenant that syncs here keeps its running pods, but none starts or stops until Slipway is open again or `slipway sync` runs.";

export function quitting({ running, syncing }: Unfinished): Confirmation {
  return {
    title: running.length > 0 ? "Quit while work is running?" : "Quit and stop syncing pods?",
    text: [running.length > 0 && INTERRUPTS, syncing.length > 0 && STOPS_SYNCING].filter(Boolean).join(" "),
    items: [...running.map(operationTitle), ...syncing.map((name) => `Sync the pods of ${name}`)],
    action: "Quit anyway",
    dismiss: "Keep working",
  };
}
