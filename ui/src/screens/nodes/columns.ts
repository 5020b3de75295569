// The node table's columns, and how each sorts.

import { naturalKey, sortedBy } from "$lib/format";
import { SEVERITY } from "$lib/status";
import { shareOf } from "./faces";
import type { MapNode, NodeStore, Placed } from "./store.svelte";

/** These seldom change, so a table in their order is seldom sorted again. */
const FIXED = { Name: "name", Pool: "pool", Zone: "zone", Version: "version" } as const;
/** Ascending puts the worst first for the status, and the least first for the others. */
const LIVE = {
  Status: (node: MapNode) => -2 * SEVERITY[node.status] - Number(node.cordoned),
  CPU: (node: MapNode) => shareOf(node, "cpuMillis") ?? -1,
  Memory: (node: MapNode) => shareOf(node, "memoryBytes") ?? -1,
  Pods: (node: MapNode) => node.requested?.pods ?? -1,
};
export type Column = keyof typeof FIXED | keyof typeof LIVE;
export const COLUMNS: Column[] = ["Name", "Status", "Pool", "Zone", "Version", "CPU", "Memory", "Pods"];
export const LARGEST_FIRST: Column[] = ["CPU", "Memory", "Pods"];

const isFixed = (column: Column): column is keyof typeof FIXED => column in FIXED;

export function sortedNames(nodes: Placed[], store: NodeStore, column: Column, sign: number): string[] {
  if (isFixed(column)) {
    return sortedBy(nodes, (node) => naturalKey(node[FIXED[column]] ?? ""), sign).map((node) => node.name);
  }
  const { current } = store;
  const present = nodes.map(({ name }) => current.get(name)).filter((node) => node !== undefined);
  return sortedBy(present, LIVE[column], sign).map((node) => node.name);
}
