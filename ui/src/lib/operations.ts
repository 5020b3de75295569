// What can be done to an operation, from whichever screen shows it.

import { SvelteSet } from "svelte/reactivity";
import { call } from "./api/client";
import type { Change, Operation, OperationKind, Plan } from "./api/generated";
import { confirm, note } from "./state/prompts.svelte";
import { type ClusterTab, go } from "./state/router.svelte";
import { attempt } from "./state/tasks.svelte";
import { operationTitle } from "./status";

/** Something that is planned, approved and started. It is planned again when its `request` changes. */
export type Work = {
  request: unknown;
  plan: () => Promise<Plan>;
  start: (approved: Change[]) => Promise<number | null>;
  command: string;
};

/** Work that cannot be resumed, only begun again, and what stopping it short leaves. */
export const ERRANDS: Partial<Record<OperationKind, { cancelling: string; stopped: string }>> = {
  backup: { cancelling: "The backup is not made. The cluster stays as it is.", stopped: "The cluster is as it was." },
  drain: {
    cancelling: "No more pods are evicted. Nodes that are cordoned stay so until you uncordon them.",
    stopped: "Nodes that were cordoned stay so until you uncordon them.",
  },
  repair: { cancelling: "The repair stops where it is.", stopped: "The machine's diagnosis says how it is now." },
  refresh: { cancelling: "The cluster stays as it is.", stopped: "The cluster is as it was." },
  unlock: { cancelling: "The lock may stay.", stopped: "Unlocking again shows whether the lock is still there." },
  installation: {
    cancelling: "Slipway stops here. What it has already asked of the cluster may go on.",
    stopped: "The Installations tab says how it is now.",
  },
};

/** Opens work that has just been started. Null means that there was nothing to do. `tab` shows its result. */
export function follow(id: number | null, tab?: ClusterTab) {
  if (id !== null) return go({ screen: "operation", id, awaited: true, tab });
  note("There was nothing left to do.");
  go({ screen: "clusters" });
}

/** The clusters whose machines are being observed again, before their work goes on. */
export const resuming = new SvelteSet<string>();

export async function resume(name: string) {
  resuming.add(name);
  const id = await attempt(`Could not resume ${name}`, () => call("resume", { name }));
  resuming.delete(name);
  if (id !== undefined) follow(id);
}

export async function cancel(operation: Operation) {
  const agreed = await confirm({
    title: `Cancel “${operationTitle(operation)}”?`,
    text:
      ERRANDS[operation.kind]?.cancelling ??
      "Running steps stop now. What is done stays done, and you can resume later.",
    action: "Cancel operation",
    dismiss: "Keep going",
  });
  if (agreed) await attempt("Could not cancel", () => call("cancel", { name: operation.cluster }));
}
