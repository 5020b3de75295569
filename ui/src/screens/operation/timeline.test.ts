import { expect, test } from "vitest";
import type { OperationDetail, OperationState, StepRecord, StepState } from "$lib/api/generated";
import { isUnchanged, labelOf, timelineOf, willGrow } from "./timeline";

const START = 1_000_000;

/** Times are in seconds. Every step is expected to take ten. */
function step(key: string, state: StepState, from?: number, to?: number, after: string[] = []): StepRecord {
  const at = (seconds?: number) => (seconds === undefined ? null : START + seconds * 1000);
  const lane = key.split("/")[0] ?? "";
  return {
    key,
    lane,
    title: key,
    after,
    state,
    attempts: 1,
    expectedMs: 10_000,
    startedAt: at(from),
    finishedAt: at(to),
    error: null,
  };
}

function layOut(state: OperationState, steps: StepRecord[], now = 0) {
  const timeline = timelineOf(
    { state, steps, startedAt: START, finishedAt: null } as OperationDetail,
    START + now * 1000,
  );
  const bars = timeline.lanes.flatMap((lane) => lane.bars);
  return {
    ...timeline,
    bars,
    places: Object.fromEntries(bars.map((bar) => [bar.step.key, [bar.start / 1000, bar.end / 1000, bar.row]])),
  };
}

test("overlapping steps get rows of their own, and a freed row is used again", () => {
  const { places, lanes } = layOut("succeeded", [
    step("a/one", "done", 0, 10),
    step("a/two", "done", 5, 20),
    step("a/three", "done", 10, 15),
    step("b/one", "done", 0, 20),
  ]);
  expect(places).toEqual({ "a/one": [0, 10, 0], "a/two": [5, 20, 1], "a/three": [10, 15, 0], "b/one": [0, 20, 0] });
  expect(lanes.map(({ rows }) => rows)).toEqual([2, 1]);
});

test("a chain of instant steps stays on one row, each visible and inside the axis", () => {
  const instants = Array.from({ length: 8 }, (_, index) => step(`a/${index}`, "done", 100, 100));
  const { bars, span } = layOut("succeeded", [step("a/long", "done", 0, 100), ...instants]);
  for (const [index, bar] of bars.entries()) {
    expect(bar.row).toBe(0);
    expect(bar.start).toBeGreaterThanOrEqual(bars[index - 1]?.end ?? 0);
    expect(bar.end - bar.start).toBeGreaterThan(span / 100);
    expect(bar.end).toBeLessThanOrEqual(span);
  }
});

test("steps to come follow what they wait for, in any lane", () => {
  const steps = [step("b/join", "pending", undefined, undefined, ["a/init"]), step("a/init", "running", 0)];
  expect(layOut("running", steps, 4).places).toEqual({ "a/init": [0, 4, 0], "b/join": [10, 20, 0] });
  expect(layOut("running", steps, 15).places["b/join"]).toEqual([15, 25, 0]);
});

test("what waits for a failed step is not promised", () => {
  const { places, lanes } = layOut(
    "running",
    [step("a/init", "failed", 0, 5), step("b/join", "pending", undefined, undefined, ["a/init"])],
    6,
  );
  expect(Object.keys(places)).toEqual(["a/init"]);
  expect(lanes.map(({ state }) => state)).toEqual(["failed", "pending"]);
});

test("an interrupted operation ends where it was last seen, however long ago that was", () => {
  const { elapsed, places } = layOut(
    "interrupted",
    [step("a/one", "stopped", 0), step("b/one", "done", 0, 8), step("b/two", "pending")],
    90_000,
  );
  expect(elapsed).toBe(8000);
  expect(places).toEqual({ "a/one": [0, 8, 0], "b/one": [0, 8, 0] });
});

test("a bar shows its title inside it, else beside it, else its kind, else nothing", () => {
  const images = { ...step("a/images", "done"), title: "Pull the control plane's images" };
  expect(labelOf(images, 400, 0)).toEqual({ text: images.title, inside: true, icon: true });
  expect(labelOf(images, 10, 400)).toEqual({ text: images.title, inside: false, icon: false });
  expect(labelOf(images, 50, 0)).toEqual({ text: "images", inside: true, icon: false });
  expect(labelOf(images, 30, 0)).toEqual({ text: "", inside: true, icon: true });
  expect(labelOf({ ...images, key: "demo/cloud-ssh_key" }, 60, 0).text).toBe("ssh key");
});

test("more steps are promised until the step that plans them is done", () => {
  const grows = (key: string, state: StepState) => willGrow({ steps: [step(key, state)] });
  expect([grows("demo/plan@2", "pending"), grows("demo/plan", "done"), grows("plan/join", "pending")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("steps that are added while it runs leave the lanes that were there in their order", () => {
  const network = { ...step("network", "done", 0, 5), lane: "work/north" };
  const early = [step("b/make", "done", 5, 20), step("a/make", "done", 5, 21), network];
  const added = [
    step("a/init", "running", 22, undefined, ["a/make"]),
    step("c/join", "pending", undefined, undefined, ["a/init"]),
  ];
  expect(layOut("running", early, 21).lanes.map(({ name }) => name)).toEqual(["work/north", "b", "a"]);
  const { lanes, places } = layOut("running", [...early, ...added], 23);
  expect(lanes.map(({ name, done, total }) => `${name} ${done}/${total}`)).toEqual([
    "work/north 1/1",
    "b 1/1",
    "a 1/2",
    "c 0/1",
  ]);
  expect(places["c/join"]).toEqual([32, 42, 0]);
});

test("an operation is drawn again while it runs, when it ends, and when a later one takes its place", () => {
  const as = (state: OperationState, resumable = false) => ({ state, resumable }) as OperationDetail;
  expect(isUnchanged(as("running"), as("running"))).toBe(false);
  expect(isUnchanged(as("running"), as("succeeded"))).toBe(false);
  expect(isUnchanged(as("failed", true), as("failed"))).toBe(false);
  expect(isUnchanged(as("failed", true), as("failed", true))).toBe(true);
});
