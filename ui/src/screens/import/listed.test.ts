import { expect, test } from "vitest";
import { commandOf, suggestName } from "./listed";

const listed = (name: string) => ({ name, region: "north" });

test.each([
  ["shop", "shop"],
  ["prod", "prod-2"],
  ["Team_A__Prod_", "team-a-prod"],
  [`${"a".repeat(57)}_${"b".repeat(40)}`, "a".repeat(57)],
  ["_", "cluster"],
])("%s is given a name that is valid and free", (name, suggested) => {
  expect(suggestName(listed(name), ["prod"])).toBe(suggested);
});

test("the command lists until a cluster is chosen, and names it only if that differs", () => {
  expect([
    commandOf("work", undefined, ""),
    commandOf("work", undefined, "", "north"),
    commandOf("work", listed("shop"), "shop"),
    commandOf("work", listed("Shop"), "shop"),
  ]).toEqual([
    "slipway cloud-cluster list work",
    "slipway cloud-cluster list work --region north",
    "slipway cloud-cluster import work shop --region north",
    "slipway cloud-cluster import work Shop --region north --name shop",
  ]);
});
