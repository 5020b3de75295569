// Lays an operation's steps out in time: what happened, and what is expected next.

import type { OperationDetail, StepRecord, StepState } from "$lib/api/generated";
import { groupBy } from "$lib/format";
import { isSite } from "$lib/plan";

/** Times are milliseconds from the start of the operation. */
export type Bar = { step: StepRecord; start: number; end: number; row: number };
export type Lane = { name: string; bars: Bar[]; rows: number; state: StepState; done: number; total: number };
export type Timeline = { lanes: Lane[]; span: number; elapsed: number; ticks: number[] };

/** The narrowest bar, as a share of the axis: an instant step must still be seen and clicked. */
export const NARROWEST = 0.012;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

export function timelineOf(operation: OperationDetail, now: number): Timeline {
  const running = operation.state === "running";
  const lastSeen = operation.steps.reduce(
    (at, step) => Math.max(at, step.finishedAt ?? step.startedAt ?? 0),
    operation.startedAt,
  );
  const elapsed = Math.max(lastSeen, running ? now : (operation.finishedAt ?? 0)) - operation.startedAt;
  const times = schedule(operation, elapsed);
  const last = [...times.values()].reduce((at, { end }) => Math.max(at, end), Math.max(elapsed, 1000));
  const tick =
    1000 * (TICK_SECONDS.find((seconds) => last / seconds <= 8000) ?? Math.ceil(last / 8 / 3_600_000) * 3600);
  // While it runs the axis grows by whole ticks, so that bars do not creep.
  const wanted = running ? Math.ceil((last * 1.03) / tick) * tick : last * 1.03;

  // Steps are added as the operation runs, and lanes must not change places then.
  const rank = (lane: string) => (lane === operation.cluster ? 2 : Number(!isSite(lane)));
  const ordered = [...groupBy(operation.steps, (step) => step.lane)].sort(([a], [b]) => rank(a) - rank(b));
  const lanes = ordered.map(([name, steps]) => {
    const placed = steps.map((step) => times.get(step.key)).filter((bar) => bar !== undefined);
    const bars = pack(placed, wanted * NARROWEST);
    const rows = bars.reduce((most, bar) => Math.max(most, bar.row + 1), 1);
    const done = steps.filter((step) => step.state === "done").length;
    return { name, bars, rows, state: stateOf(steps), done, total: steps.length };
  });
  const span = lanes.reduce((most, { bars }) => bars.reduce((at, { end }) => Math.max(at, end), most), wanted);
  return { lanes, span, elapsed, ticks: Array.from({ length: Math.ceil(span / tick) }, (_, index) => index * tick) };
}

/** A key is "lane/kind", with "@stage" after it if the step was added while the operation ran. */
const kindOf = (key: string) => key.replace(/^.*\/|@\d+$/g, "");

/** A step that plans further ones is still to end, so neither their number nor the time left is known. */
export const willGrow = ({ steps }: Pick<OperationDetail, "steps">) =>
  steps.some(({ key, state }) => state !== "done" && /\/plan(@\d+)?$/.test(key));

/** Without comparing the steps, of which there may be thousands: they change only while it runs. */
export const isUnchanged = (before: OperationDetail, now: OperationDetail) =>
  now.state !== "running" && now.state === before.state && now.resumable === before.resumable;

/** Steps that have not started are placed after what they wait for; those that never will get no place. */
function schedule({ steps, startedAt, state }: OperationDetail, elapsed: number) {
  const byKey = new Map(steps.map((step) => [step.key, step]));
  const times = new Map<string, Omit<Bar, "row">>();
  const ends = new Map<string, number>();

  function expectedEnd(step: StepRecord | undefined): number {
    if (!step) return elapsed;
    const end = ends.get(step.key) ?? place(step);
    ends.set(step.key, end);
    return end;
  }

  function place(step: StepRecord): number {
    if (step.startedAt === null) {
      const start = step.after.reduce((at, key) => Math.max(at, expectedEnd(byKey.get(key))), elapsed);
      const end = start + step.expectedMs;
      if (state === "running" && Number.isFinite(start)) times.set(step.key, { step, start, end });
      return end;
    }
    const start = step.startedAt - startedAt;
    const end = step.finishedAt === null ? elapsed : step.finishedAt - startedAt;
    times.set(step.key, { step, start, end });
    if (step.state === "running") return Math.max(elapsed, start + step.expectedMs);
    return step.state === "done" ? end : Number.POSITIVE_INFINITY;
  }

  steps.forEach(expectedEnd);
  return times;
}

/**
 * Steps that overlap in time go on separate rows. One that is only in the way because the bar before it was
 * widened moves along instead, so that a chain of quick steps stays a chain.
 */
export function pack(placed: Omit<Bar, "row">[], narrowest: number): Bar[] {
  const rows: { end: number; drawnEnd: number }[] = [];
  return placed
    .toSorted((a, b) => a.start - b.start)
    .map((bar) => {
      const free = rows.findIndex(({ end }) => end <= bar.start);
      const row = free === -1 ? rows.length : free;
      const start = Math.max(bar.start, rows[row]?.drawnEnd ?? 0);
      const end = Math.max(bar.end, start + narrowest);
      rows[row] = { end: bar.end, drawnEnd: end };
      return { step: bar.step, start, end, row };
    });
}

export type Label = { text: string; inside: boolean; icon: boolean };

const LETTER_PIXELS = 6;
const ICON_PIXELS = 18;
const PADDING_PIXELS = 12;

const shortNameOf = (key: string) => kindOf(key).replaceAll("_", " ").replace("cloud-", "");

/** The fullest name that fits in a bar `width` pixels wide, or else in the `room` after it. */
export function labelOf(step: StepRecord, width: number, room: number): Label {
  for (const text of [step.title, shortNameOf(step.key)]) {
    const needs = text.length * LETTER_PIXELS + PADDING_PIXELS;
    if (needs <= width) return { text, inside: true, icon: needs + ICON_PIXELS <= width };
    if (needs <= room) return { text, inside: false, icon: width > ICON_PIXELS + 6 };
  }
  return { text: "", inside: true, icon: width > ICON_PIXELS + 6 };
}

function stateOf(steps: StepRecord[]): StepState {
  const gravest: StepState[] = ["failed", "running", "stopped", "pending"];
  return gravest.find((state) => steps.some((step) => step.state === state)) ?? "done";
}
