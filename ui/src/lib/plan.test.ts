import { expect, test } from "vitest";
import type { Action, Change } from "./api/generated";
import { countSteps, foldChanges, itemsOf, nounOf } from "./plan";

function change(step: string, summary: string, action: Action = "add"): Change {
  return { subject: step.split("/")[0] ?? "", summary, action, step };
}

const fold = (...changes: Change[]) => foldChanges({ cluster: "demo", changes });

test("machines with the same steps fold together, and the cluster comes last", () => {
  const groups = fold(
    change("demo/dns", "Wait for DNS"),
    ...["a", "b", "c"].map((machine) => change(`${machine}/runtime`, "Install")),
    change("a/init", "Initialise"),
    ...["b", "c"].map((machine) => change(`${machine}/join`, "Join")),
  );
  expect(groups.map(({ subjects, lines }) => [subjects, lines.map(({ summary }) => summary)])).toEqual([
    [["a"], ["Install", "Initialise"]],
    [
      ["b", "c"],
      ["Install", "Join"],
    ],
    [["demo"], ["Wait for DNS"]],
  ]);
});

test("what differs within a group says which machines it is for", () => {
  const [group] = fold(
    change("a/system", "Turn swap off"),
    change("b/system", "Load modules"),
    change("c/system", "Load modules"),
  );
  expect(group?.lines.map(({ summary, only }) => [summary, only])).toEqual([
    ["Turn swap off", ["a"]],
    ["Load modules", ["b", "c"]],
  ]);
});

test("pools fold with pools, and are not counted as machines", () => {
  const groups = fold(
    ...["pool a", "pool b", "node-1", "workers #2"].map((subject) => change(`${subject}/ready`, "Wait")),
  );
  expect(groups.map(({ subjects }) => subjects.map(nounOf))).toEqual([
    ["pool", "pool"],
    ["machine", "machine"],
  ]);
});

test("a removal never hides in a group of additions", () => {
  expect(fold(change("a/proxy", "Proxy"), change("b/proxy", "Proxy", "remove"))).toHaveLength(2);
});

test("another program's lines are no steps and no machines, and its removals come first", () => {
  const item = (subject: string, action: Action): Change => ({ subject, action, step: "demo/apply", summary: "" });
  const changes = [
    { ...change("aws/north/network", "Make a VPC"), subject: "aws/north" },
    change("demo/apply", "Apply"),
    change("demo/apply", "Keep the state"),
    item("aws_subnet.a", "add"),
    item("aws_subnet.b", "add"),
    item("aws_ebs_volume.etcd", "remove"),
  ];
  expect(fold(...changes).map(({ subjects }) => subjects)).toEqual([["aws/north"], ["demo"]]);
  expect(countSteps({ changes })).toBe(2);
  expect(itemsOf({ changes }).map(({ action, items }) => [action, items.map(({ subject }) => subject)])).toEqual([
    ["remove", ["aws_ebs_volume.etcd"]],
    ["add", ["aws_subnet.a", "aws_subnet.b"]],
  ]);
});
