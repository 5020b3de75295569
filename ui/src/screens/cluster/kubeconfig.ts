// Getting a cluster's kubeconfig to where kubectl will find it.

import { call, desktop } from "$lib/api/client";
import type { BackendInfo } from "$lib/api/generated";
import { signsInByAccount } from "$lib/backends";
import { note } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";

/** What someone who is shown it should know. */
export function warningOf(backend: BackendInfo): string {
  if (signsInByAccount(backend))
    return "It holds no secret. It gets its tokens from `slipway token`, so it works on this computer only.";
  return backend.creates
    ? "Whoever has this is an administrator of the cluster."
    : "Whoever has this can do all that its user may.";
}

export async function exportKubeconfig(name: string) {
  const path = await attempt("Could not export the kubeconfig", () => desktop.exportKubeconfig(name));
  if (path) note(`Saved the kubeconfig as ${path}.`);
}

export async function mergeKubeconfig(name: string) {
  const merged = await attempt("Could not merge the kubeconfig", () => call("merge_kubeconfig", { name }));
  if (!merged) return;
  const backup = merged.backup ? ` The old file is kept as ${merged.backup}.` : "";
  const tunnel = merged.throughTunnel ? " It works while the cluster's tunnel is open." : "";
  note(`Added the context ${merged.context} to ${merged.path}.${backup}${tunnel}`);
}
