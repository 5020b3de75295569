// The ways to begin looking after a cluster, from whichever screen. `CareDialogs` draws what they open.

import { call, desktop } from "$lib/api/client";
import type { Profile } from "$lib/api/generated";
import { go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";

type Opened = { name: string } & (
  | { kind: "renew" | "refresh" | "unlock" | "pause" | "wake" | "share" }
  | { kind: "rotate"; profile: Profile; pool?: string }
  | { kind: "rebuild"; node: string }
  | { kind: "backup"; to: string }
);

let current = $state.raw<Opened>();

export const opened = () => current;

function show(dialog: Opened | undefined) {
  current = dialog;
}

export const close = () => show(undefined);
export const renew = (name: string) => show({ kind: "renew", name });
export const refresh = (name: string) => show({ kind: "refresh", name });
export const unlock = (name: string) => show({ kind: "unlock", name });
export const pause = (name: string) => show({ kind: "pause", name });
export const wake = (name: string) => show({ kind: "wake", name });
export const share = (name: string) => show({ kind: "share", name });
export const rebuild = (name: string, node: string) => show({ kind: "rebuild", name, node });
export const restore = (name?: string, from?: string) => go({ screen: "restore", name, from });

/** With `pool`, only that one is ticked at first. */
export async function rotate(name: string, pool?: string) {
  const profile = await attempt(`Could not read ${name}`, () => call("cluster_profile", { name }));
  if (profile) show({ kind: "rotate", name, profile, pool });
}

export const chooseTarget = (suggested: string) =>
  attempt("Could not choose a file", () => desktop.pickBackupTarget(suggested));

export async function backUp(name: string) {
  const to = await chooseTarget(`${name}-${new Date().toISOString().slice(0, 10)}.backup`);
  if (to) show({ kind: "backup", name, to });
}
