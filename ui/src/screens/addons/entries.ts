// A profile's add-ons: reading and editing them, and the commands that make the same edits.

import type { Addon, AddonEntry, Problem, Profile } from "$lib/api/generated";
import { commandLine } from "$lib/format";

const addonOf = (entry: AddonEntry): Addon => (typeof entry === "string" ? { name: entry } : entry);

export const addonsOf = (profile: Profile): Addon[] => profile.addons?.map(addonOf) ?? [];
export const isOwn = (addon: Addon) => addon.chart !== undefined || addon.manifest !== undefined;

const isBlank = (value: unknown) =>
  value === undefined || value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);

/** Without what is blank, except the source that makes it the user's own. */
export function tidied(addon: Addon): Addon {
  const kept = Object.entries(addon).filter(
    ([key, value]) => !isBlank(value) || (value === "" && ["name", "chart", "manifest"].includes(key)),
  );
  return Object.fromEntries(kept) as Addon;
}

/** In the place of the entry named `former`, or else at the end. `folder` is a catalogue that it needs. */
export function withAddon(profile: Profile, addon: Addon, former?: string, folder?: string): Profile {
  const kept = tidied(addon);
  const addons = [...(profile.addons ?? [])];
  const index = addonsOf(profile).findIndex(({ name }) => name === former);
  addons[index === -1 ? addons.length : index] = Object.keys(kept).length === 1 ? kept.name : kept;
  const catalogues = folder ? [...new Set([...(profile.catalogues ?? []), folder])] : profile.catalogues;
  return { ...profile, addons, catalogues };
}

const unlessEmpty = <T>(list: T[] | undefined) => (list?.length ? list : undefined);

export const withoutAddon = (profile: Profile, name: string): Profile => ({
  ...profile,
  addons: unlessEmpty(profile.addons?.filter((entry) => addonOf(entry).name !== name)),
});

export const withoutFolder = (profile: Profile, folder: string): Profile => ({
  ...profile,
  catalogues: unlessEmpty(profile.catalogues?.filter((each) => each !== folder)),
});

/** A problem about an entry, with the add-on's name in place of its position. */
export function named(problem: Problem, profile: Profile): Problem {
  const [, index, key] = problem.subject?.match(/^addons\[(\d+)\](?:\.(?:options\.)?(.*))?$/) ?? [];
  const name = addonsOf(profile)[Number(index)]?.name;
  return name === undefined ? problem : { ...problem, subject: [name, key].filter(Boolean).join(", ") || null };
}

export const valuesFile = (addon: Addon) => `${addon.name}-values.yaml`;

/** What turns the entry `before` into `addon`. Undefined if no flags can. */
export function addCommand(cluster: string, addon: Addon, before?: Addon, folder?: string): string | undefined {
  const kept = tidied(addon);
  const { name, options, secrets, values, needs, ...flags } = kept;
  // A flag that is left out keeps its value, and a list is split at commas.
  const cleared = (["version", "namespace", "timeout", "values"] as const).some((key) => before?.[key] && !kept[key]);
  const hasComma = Object.values(options ?? {}).some(
    (value) => Array.isArray(value) && value.some((item) => String(item).includes(",")),
  );
  if (cleared || hasComma) return undefined;
  const pairs = (flag: string, now: Record<string, unknown> = {}, was = {}) =>
    Object.keys({ ...was, ...now }).flatMap((key) => [flag, `${key}=${now[key] ?? ""}`]);
  return commandLine(
    ...["slipway", "addon", "add", cluster, name],
    ...pairs("--set", options, before?.options),
    ...Object.entries(flags).flatMap(([key, value]) => [`--${key}`, String(value)]),
    ...(values ? ["--values", valuesFile(addon)] : []),
    ...pairs("--secret", secrets, before?.secrets),
    ...(folder ? ["--catalogue", folder] : []),
  );
}

export const removeCommand = (cluster: string, name: string) =>
  commandLine("slipway", "addon", "remove", cluster, name);
