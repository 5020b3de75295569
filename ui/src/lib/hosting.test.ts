import { expect, test } from "vitest";
import { underHosts } from "./hosting";

/** Each is a name, or `name@host`. */
function listed(...clusters: string[]): string[] {
  const items = clusters
    .map((each) => each.split("@"))
    .map(([name = "", host = null]) => ({ cluster: { name, host } }));
  return underHosts(items).map(({ cluster, depth }) => "-".repeat(depth) + cluster.name);
}

test("guests follow their host, in the order that they had", () => {
  expect(listed("b@hub", "alone", "deep@a", "hub", "a@hub", "last")).toEqual([
    "alone",
    "hub",
    "-b",
    "-a",
    "--deep",
    "last",
  ]);
});

test("no cluster is lost to a host that is missing, or to a ring", () => {
  expect(listed("orphan@gone", "a@b", "b@a")).toEqual(["orphan", "a", "-b"]);
});
