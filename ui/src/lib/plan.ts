// Makes a plan short enough to read.

import type { Change } from "./api/generated";
import { groupBy } from "./format";

export type ChangeGroup = { subjects: string[]; changes: Change[] };

/** Machines whose changes read the same become one group. Groups keep the plan's order. */
export function foldChanges(changes: Change[]): ChangeGroup[] {
  const groups = new Map<string, ChangeGroup>();
  for (const [subject, own] of groupBy(changes, (change) => change.subject)) {
    const key = JSON.stringify(own.map(({ action, summary }) => [action, summary]));
    const group = groups.get(key) ?? { subjects: [], changes: own };
    group.subjects.push(subject);
    groups.set(key, group);
  }
  return [...groups.values()];
}
