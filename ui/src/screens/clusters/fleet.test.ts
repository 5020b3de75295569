import { expect, test } from "vitest";
import type { Cluster, Health, Pulse } from "$lib/api/generated";
import { sortedBy } from "$lib/format";
import { KEYS, totalsOf } from "./fleet";

const member = (name: string, health?: Health, ready = 10) => ({
  cluster: { name, state: "ready" } as Cluster,
  pulse: health && ({ health, counts: { total: 10, ready }, problem: health === "unreachable" ? {} : null } as Pulse),
});
const FLEET = [
  member("well", "healthy"),
  member("new"),
  member("poorly", "degraded", 9),
  member("ill", "degraded", 2),
  member("lost", "unreachable", 5),
];

test("the worst cluster comes first", () => {
  expect(sortedBy(FLEET, KEYS.Status).map(({ cluster }) => cluster.name)).toEqual([
    "lost",
    "ill",
    "poorly",
    "new",
    "well",
  ]);
});

test("what is only remembered of a lost cluster is not added up", () => {
  expect(totalsOf(FLEET, () => false)).toMatchObject({ healthy: 1, silent: 2, nodes: 30, unwell: 9 });
});

test("a tenant's nodes are not counted again, and a paused one is no outage", () => {
  const paused = member("paused", "unreachable");
  paused.cluster.state = "paused";
  const fleet = [member("host", "degraded", 9), member("tenant", "degraded", 9), paused];
  const totals = totalsOf(fleet, ({ name }) => name !== "host");
  expect(totals).toMatchObject({ awake: 2, paused: 1, silent: 0, nodes: 10, unwell: 1 });
  expect(sortedBy(fleet, KEYS.Status).at(-1)).toBe(paused);
});
