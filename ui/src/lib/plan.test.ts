import { expect, test } from "vitest";
import type { Action, Change } from "./api/generated";
import { foldChanges } from "./plan";

const change = (subject: string, summary: string, action: Action = "add"): Change => ({
  subject,
  summary,
  action,
  step: `${subject}/step`,
});

test("machines with the same changes fold together, however the plan interleaves them", () => {
  const groups = foldChanges([
    ...["a", "b", "c"].map((machine) => change(machine, "Install")),
    change("a", "Initialise"),
    ...["b", "c"].map((machine) => change(machine, "Join")),
  ]);
  expect(groups.map(({ subjects, changes }) => [subjects, changes.map(({ summary }) => summary)])).toEqual([
    [["a"], ["Install", "Initialise"]],
    [
      ["b", "c"],
      ["Install", "Join"],
    ],
  ]);
});

test("a removal never hides in a group of additions", () => {
  expect(foldChanges([change("a", "Proxy"), change("b", "Proxy", "remove")])).toHaveLength(2);
});
