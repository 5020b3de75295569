import { expect, test } from "vitest";
import type { Node } from "$lib/api/generated";
import { groupNodes, versionColours } from "./nodeGroups";

const node = (name: string, pool: string | null, more: Partial<Node> = {}) =>
  ({ name, pool, role: "worker", ...more }) as Node;

test("the control plane's group is first, unlabelled nodes are last, and numbers sort as numbers", () => {
  const nodes = [
    node("stray", null),
    node("n10", "apps"),
    node("n2", "apps"),
    node("z", "main", { role: "control-plane" }),
  ];
  expect(groupNodes(nodes, "pool").map((group) => [group.name, ...group.nodes.map(({ name }) => name)])).toEqual([
    ["main", "z"],
    ["apps", "n2", "n10"],
    ["No pool", "stray"],
  ]);
});

test("each version has its own colour, newest first", () => {
  const colours = versionColours(["v1.34.9", "v1.34.10", "v1.34.9"].map((version) => node("n", null, { version })));
  expect([...colours.keys()]).toEqual(["v1.34.10", "v1.34.9"]);
  expect(new Set(colours.values()).size).toBe(2);
});
