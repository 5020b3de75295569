import { expect, test } from "vitest";
import type { MachineReport, Profile } from "$lib/api/generated";
import { AT_ONCE, Probes } from "./probes.svelte";

const NONE = new Set<string>();
const settled = () => new Promise((resolve) => setTimeout(resolve));
const profileOf = (hosts: string[], user = "ops"): Profile => ({
  name: "demo",
  ssh: { user },
  pools: [{ name: "all", role: "worker", hosts }],
});

/** Probes whose answers the test gives by hand. */
function held() {
  const asked: { address: string; answer: () => void; fail: (error: unknown) => void; report: MachineReport }[] = [];
  const probes = new Probes(
    (_, address) =>
      new Promise((resolve, fail) => {
        const report = { address, hostKey: null, system: null, problems: [], warnings: [] };
        asked.push({ address, answer: () => resolve(report), fail, report });
      }),
  );
  return { probes, asked };
}

test("only a few machines are looked at together", async () => {
  const { probes, asked } = held();
  probes.follow(profileOf(Array.from({ length: 30 }, (_, index) => `m${index}`)), NONE);
  expect(asked).toHaveLength(AT_ONCE);
  asked[0]?.answer();
  await settled();
  expect(asked).toHaveLength(AT_ONCE + 1);
});

test("an edit looks only at the machines that it concerns, and never at members", () => {
  const { probes, asked } = held();
  const members = new Set(["old"]);
  probes.follow(profileOf(["old", "a"]), members);
  probes.follow({ ...profileOf(["old", "a", "b"]), name: "renamed" }, members);
  expect(asked.map(({ address }) => address)).toEqual(["a", "b"]);
});

test("a late answer for old settings or a removed machine is dropped", async () => {
  const { probes, asked } = held();
  probes.follow(profileOf(["a", "b"], "wrong"), NONE);
  probes.follow(profileOf(["a"]), NONE);
  for (const probe of asked.toReversed()) probe.answer();
  await settled();
  expect([...probes.reports.keys()]).toEqual(["a"]);
  expect(probes.reports.get("a")).toBe(asked[2]?.report);
  expect(probes.pending.size).toBe(0);
});

test("a call that fails is that machine's problem", async () => {
  const { probes, asked } = held();
  probes.follow(profileOf(["a"]), NONE);
  asked[0]?.fail(new Error("No route."));
  await settled();
  expect(probes.reports.get("a")?.problems[0]?.cause).toBe("No route.");
});
