// Makes a plan short enough to read, and hides nothing of it.

import type { Action, Change, Plan } from "./api/generated";
import { groupBy } from "./format";

/** `only` names the machines that a line is for, unless it is for the whole group. */
export type Line = { action: Action; summary: string; only?: string[] };
export type ChangeGroup = { subjects: string[]; steps: number; lines: Line[] };

/** A step that is for no one machine of a cloud has "account/region" as its subject and its lane. */
export const isSite = (subject: string) => subject.includes("/");

/** What kind of thing a subject is. One such as "pool workers" or "add-on velero" begins with that; "workers #2" is a machine. */
export function nounOf(subject: string): string {
  return isSite(subject) ? "region" : (subject.match(/^(\S+) (?!#)/)?.[1] ?? "machine");
}

/** A line of another program's plan, such as Terraform's. Its subject is a resource, and not its step's lane. */
const isItemised = ({ subject, step }: Change) => !step.startsWith(`${subject}/`);

export const countSteps = ({ changes }: Pick<Plan, "changes">) => new Set(changes.map(({ step }) => step)).size;

const GRAVEST_FIRST: Action[] = ["remove", "change", "add", "wait"];

/** The lines of other programs' plans, by action. What would be lost comes first. */
export function itemsOf({ changes }: Pick<Plan, "changes">): { action: Action; items: Change[] }[] {
  const byAction = groupBy(changes.filter(isItemised), ({ action }) => action);
  return GRAVEST_FIRST.flatMap((action) => {
    const items = byAction.get(action);
    return items ? [{ action, items }] : [];
  });
}

/**
 * Machines that take the same steps become one group, in which a change that reads the same for all is told once.
 * The cluster's own changes come last.
 */
export function foldChanges({ cluster, changes }: Pick<Plan, "cluster" | "changes">): ChangeGroup[] {
  const ordered = changes
    .filter((each) => !isItemised(each))
    .toSorted((a, b) => Number(a.subject === cluster) - Number(b.subject === cluster));
  const alike = groupBy(
    groupBy(ordered, (change) => change.subject),
    ([subject, own]) =>
      JSON.stringify([
        subject === cluster,
        nounOf(subject),
        own.map(({ action, step }) => [action, step.split("/").at(-1)]),
      ]),
  );
  return [...alike.values()].map((members) => {
    const first = members[0]?.[1] ?? [];
    const lines = first.flatMap(({ action }, index) => {
      const wordings = groupBy(members, ([, own]) => own[index]?.summary ?? "");
      return [...wordings].map(([summary, those]) => ({
        action,
        summary,
        only: wordings.size > 1 ? those.map(([subject]) => subject) : undefined,
      }));
    });
    return { subjects: members.map(([subject]) => subject), steps: first.length, lines };
  });
}
