// Helm values as YAML. They travel inside a profile, so that the window reads them just as it would that file.

import type { Addon, Problem, Profile } from "$lib/api/generated";
import { lineOf } from "$lib/api/problems";

const HEAD = ["name: values", "backend: imported", "pools: []", "addons:", "- name: values", "  values:"];

export const carrierOf = (values: Addon["values"]): Profile => ({
  name: "values",
  pools: [],
  addons: [{ name: "values", values }],
});

export function wrapped(text: string): string {
  const lines = text.split("\n").map((line) => (/^---\s*$/.test(line) ? "" : `    ${line}`));
  return [...HEAD, ...lines].join("\n");
}

/** The values in the text of `carrierOf`. */
export function unwrapped(profile: string): string {
  const lines = profile.split("\n");
  const below = lines.slice(lines.findIndex((line) => /^\s+values:/.test(line)) + 1);
  const indent = below[0]?.search(/\S/) ?? 0;
  return below.map((line) => line.slice(indent)).join("\n");
}

/** A problem with `wrapped` text, as one with the values themselves. */
export function aboutValues(problem: Problem): Problem {
  const line = lineOf(problem);
  return {
    ...problem,
    subject: line === undefined ? null : `line ${Math.max(1, line - HEAD.length)}`,
    cause: problem.cause.replace("a valid profile", "valid YAML"),
  };
}
