// Lists clusters with each guest under its host.

import type { Cluster } from "./api/generated";
import { groupBy } from "./format";

type Listed = { cluster: Pick<Cluster, "name" | "host"> };

/** The order is otherwise kept. A guest whose host is not among `items` stands alone. */
export function underHosts<T extends Listed>(items: T[]): (T & { depth: number })[] {
  const names = new Set(items.map(({ cluster }) => cluster.name));
  const guests = groupBy(items, ({ cluster }) => cluster.host ?? "");
  const depths = new Map<T, number>();
  function place(item: T, depth: number) {
    if (depths.has(item)) return;
    depths.set(item, depth);
    for (const guest of guests.get(item.cluster.name) ?? []) place(guest, depth + 1);
  }
  for (const item of items) if (!names.has(item.cluster.host ?? "")) place(item, 0);
  // A forgotten host's name can be given to a guest of its own guest, which makes a ring.
  for (const item of items) place(item, 0);
  return Array.from(depths, ([item, depth]) => ({ ...item, depth }));
}
