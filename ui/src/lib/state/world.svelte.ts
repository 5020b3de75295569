// What the frame and several screens all show. `App` keeps it current.

import { SvelteMap, SvelteSet } from "svelte/reactivity";
import { call, desktop } from "../api/client";
import type { ClusterState, NodeMap, Problem } from "../api/generated";
import { Live } from "./live.svelte";

export const clusters = new Live(() => call("clusters"));
export const settings = new Live(() => call("settings"));
export const profiles = new Live(() => call("profiles"));
/** Read only on demand: asking may wake the keyring. */
export const secrets = new Live(() => call("secrets_state"));

export const clusterNames = () => clusters.value?.map((cluster) => cluster.name) ?? [];

/** By cluster id. Each has a watch of its own, so a dead cluster delays no other. */
export const nodeMaps = new SvelteMap<string, NodeMap>();
const watches = new Map<string, { state: ClusterState; stop: () => void }>();

/** Watches exactly the recorded clusters. */
export function watchClusters() {
  const recorded = clusters.value ?? [];
  for (const [id, { state }] of watches) {
    const cluster = recorded.find((cluster) => cluster.id === id);
    // Work that has just ended may have mended what the watch is waiting out.
    if (!cluster || (cluster.state !== state && nodeMaps.get(id)?.problem)) unwatch(id);
    if (!cluster) nodeMaps.delete(id);
  }
  for (const { id, name, state } of recorded) {
    const fail = (problem: Problem) =>
      hear(id, { health: "unreachable", summary: problem.cause, nodes: [], seenAt: null, problem });
    const stop = watches.get(id)?.stop ?? desktop.watchNodes(name, (map) => hear(id, map), fail);
    watches.set(id, { state, stop });
  }
}

/** A new watch that fails knows no nodes, but those last seen are still worth showing. */
function hear(id: string, map: NodeMap) {
  const { nodes, seenAt } = map.seenAt === null ? (nodeMaps.get(id) ?? map) : map;
  nodeMaps.set(id, { ...map, nodes, seenAt });
  retrying.delete(id);
}

function unwatch(id: string) {
  watches.get(id)?.stop();
  watches.delete(id);
}

/** The ids of the clusters that `reconnect` is still waiting for. */
export const retrying = new SvelteSet<string>();

/** Tries a cluster again now, instead of when its watch next would. */
export function reconnect(id: string) {
  unwatch(id);
  retrying.add(id);
  watchClusters();
}
