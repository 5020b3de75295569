// What a search of an account found, in the order in which it matters.

import type { MarkedResource } from "$lib/api/generated";
import { groupBy, sortedBy } from "$lib/format";

export type Remains = { clusterId: string; resources: MarkedResource[]; costly: number };

/** What costs money comes first: among the clusters, and within each. */
export function byCluster(found: MarkedResource[]): Remains[] {
  const groups = [...groupBy(found, ({ clusterId }) => clusterId)].map(([clusterId, resources]) => ({
    clusterId,
    resources: sortedBy(resources, ({ costsMoney }) => Number(costsMoney), -1),
    costly: resources.filter(({ costsMoney }) => costsMoney).length,
  }));
  return sortedBy(groups, ({ costly }) => costly, -1);
}
