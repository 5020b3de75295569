// A backup schedule in words.

import type { Backups } from "$lib/api/generated";

export const USUAL = { schedule: "daily", keep: 7, folder: "/var/backups/slipway" };
export const PERIODS = new Map([
  ["hourly", "Every hour"],
  ["daily", "Every day"],
  ["weekly", "Every week"],
]);

export function describeSchedule(backups: Backups): string {
  const { schedule, keep, folder } = { ...USUAL, ...backups };
  const when = PERIODS.get(schedule) ?? `On the calendar “${schedule}”`;
  return `${when}. Each control plane keeps its newest${keep === 1 ? "" : ` ${keep}`} in ${folder}.`;
}
