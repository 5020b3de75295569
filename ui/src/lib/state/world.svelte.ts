// What the frame and several screens all show. `App` keeps it current.

import { SvelteMap } from "svelte/reactivity";
import { call, desktop } from "../api/client";
import type { NodeMap, Problem } from "../api/generated";
import { Live } from "./live.svelte";

export const clusters = new Live(() => call("clusters"));
export const settings = new Live(() => call("settings"));
export const profiles = new Live(() => call("profiles"));
/** Read only on demand: asking may wake the keyring. */
export const secrets = new Live(() => call("secrets_state"));

export const clusterNames = () => clusters.value?.map((cluster) => cluster.name) ?? [];

/** By cluster id. Each has a watch of its own, so a dead cluster delays no other. */
export const nodeMaps = new SvelteMap<string, NodeMap>();
const watches = new Map<string, () => void>();

/** Watches exactly the recorded clusters. */
export function watchClusters() {
  const recorded = clusters.value ?? [];
  for (const id of watches.keys()) {
    if (!recorded.some((cluster) => cluster.id === id)) unwatch(id);
  }
  for (const { id, name } of recorded.filter((cluster) => !watches.has(cluster.id))) {
    const fail = (problem: Problem) =>
      nodeMaps.set(id, { health: "unreachable", summary: problem.cause, nodes: [], seenAt: null, problem });
    watches.set(
      id,
      desktop.watchNodes(name, (map) => nodeMaps.set(id, map), fail),
    );
  }
}

function unwatch(id: string) {
  watches.get(id)?.();
  watches.delete(id);
  nodeMaps.delete(id);
}

/** Tries these clusters again now, instead of when their watches next would. */
export function reconnect(which: (map: NodeMap, id: string) => boolean) {
  for (const [id, map] of [...nodeMaps]) {
    if (which(map, id)) unwatch(id);
  }
  watchClusters();
}
