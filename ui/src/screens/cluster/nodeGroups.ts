// How the node map groups and colours its tiles.

import type { Node } from "$lib/api/generated";
import { groupBy, naturally } from "$lib/format";

export type Grouping = "pool" | "zone";

/** Groups with a control plane come first, and the nodes that have no such label last. */
export function groupNodes(nodes: Node[], by: Grouping): { name: string; nodes: Node[] }[] {
  const leads = (node: Node) => Number(node.role === "control-plane");
  const sorted = nodes.toSorted((a, b) => leads(b) - leads(a) || naturally(a.name, b.name));
  const rank = ([name, members]: [string, Node[]]) => (name === "" ? 2 : members.some(leads) ? 0 : 1);
  return [...groupBy(sorted, (node) => node[by] ?? "")]
    .sort((a, b) => rank(a) - rank(b) || naturally(a[0], b[0]))
    .map(([name, nodes]) => ({ name: name || `No ${by}`, nodes }));
}

const SERIES = 4;

/** Newest first. */
export function versionColours(nodes: Node[]): Map<string, string> {
  const versions = [...new Set(nodes.map((node) => node.version))].sort((a, b) => naturally(b, a));
  return new Map(versions.map((version, index) => [version, `var(--series-${index % SERIES})`]));
}
