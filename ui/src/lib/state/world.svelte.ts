// What the frame and several screens all show. `App` keeps it current.

import { SvelteMap } from "svelte/reactivity";
import { call, subscribe } from "../api/client";
import type { BackendInfo, BackendKind, Pulse } from "../api/generated";
import { isNested, USUAL_BACKEND, unknownBackend } from "../backends";
import { changed, Live } from "./live.svelte";

export const clusters = new Live(() => call("clusters"));
export const settings = new Live(() => call("settings"));
export const profiles = new Live(() => call("profiles"));
export const accounts = new Live(() => call("accounts"));
/** Read once: they are part of the program. */
export const providers = new Live(() => call("providers"));
export const backends = new Live(() => call("backends"));
/** Read only on demand: asking may wake the keyring. */
export const secrets = new Live(() => call("secrets_state"));

export const clusterNames = () => clusters.value?.map((cluster) => cluster.name) ?? [];
/** The clusters that this one runs or manages. */
export const guestsOf = (name: string) => clusters.value?.filter(({ host }) => host === name) ?? [];

export const accountsOf = (provider: string) => accounts.value?.filter((each) => each.provider === provider) ?? [];
export const providerTitle = (provider: string) =>
  providers.value?.find(({ id }) => id === provider)?.title ?? provider;
const hasMachines = (provider: string) => providers.value?.find(({ id }) => id === provider)?.machines !== false;
export const accountsForPools = () => accounts.value?.filter(({ provider }) => hasMachines(provider)) ?? [];

/** The description of a cluster's or a profile's backend. */
export const backendOf = ({ backend = USUAL_BACKEND }: { backend?: BackendKind }) =>
  backends.value?.find(({ kind }) => kind === backend) ?? unknownBackend(backend);
export const nestedBackend = () => backends.value?.find(isNested);
/** What builds a cluster in this account unless the user says otherwise. */
export function usualBackendIn(account?: string): BackendInfo {
  const provider = accounts.value?.find(({ name }) => name === account)?.provider;
  const only = provider && !hasMachines(provider) && backends.value?.find((each) => each.provider === provider);
  return only || backendOf({});
}
/** Those that can list an account's clusters; with `provider`, only that cloud's. */
export const listingBackends = (provider?: string) =>
  backends.value?.filter((each) => each.lists && (!provider || each.provider === provider)) ?? [];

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
