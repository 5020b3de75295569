// What the frame and several screens all show. `App` keeps it current.

import { SvelteMap } from "svelte/reactivity";
import { call, subscribe } from "../api/client";
import type { Cluster, Pulse } from "../api/generated";
import { changed, Live } from "./live.svelte";

export const clusters = new Live(() => call("clusters"));
export const settings = new Live(() => call("settings"));
export const profiles = new Live(() => call("profiles"));
export const accounts = new Live(() => call("accounts"));
/** Read once: they are part of the program. */
export const providers = new Live(() => call("providers"));
/** Read only on demand: asking may wake the keyring. */
export const secrets = new Live(() => call("secrets_state"));

export const clusterNames = () => clusters.value?.map((cluster) => cluster.name) ?? [];

export const accountsOf = (provider: string) => accounts.value?.filter((each) => each.provider === provider) ?? [];
export const providerTitle = (provider: string) =>
  providers.value?.find(({ id }) => id === provider)?.title ?? provider;

/** Slipway has only its kubeconfig: no machines, profile, certificates or backups. */
export const isImported = (cluster: Cluster) => cluster.backend === "imported";

/** By cluster id. A cluster has none until its API first answers or fails. */
export const pulses = new SvelteMap<string, Pulse>();

/** Returns the function that ends the watch. */
export function watchFleet() {
  return subscribe(
    "watch_fleet",
    {},
    (pulse) => pulses.set(pulse.id, pulse),
    // It fails only with the data folder, which the frame reports.
    changed,
  );
}

export function dropPulsesOfForgotten() {
  const recorded = new Set(clusters.value?.map((cluster) => cluster.id));
  for (const id of pulses.keys()) if (!recorded.has(id)) pulses.delete(id);
}
