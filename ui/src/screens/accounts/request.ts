// From what the account form holds to the call that saves it, and the command that does the same.

import type { AccountEntry, AccountFile, Field, NewAccount, ProviderInfo } from "$lib/api/generated";
import { commandLine } from "$lib/format";

export type Form = {
  way: "file" | "fields";
  file?: AccountFile;
  entry?: AccountEntry;
  /** The command that the user has allowed. */
  allowed?: string;
  values: Record<string, string>;
  endpoint: string;
};

/** With a file, only what it leaves out. */
export function fieldsAsked({ fields }: ProviderInfo, { way, entry }: Form): Field[] {
  if (way === "fields") return fields;
  // What is optional among several ways to sign in is needed for the way that the file has.
  return fields.filter(({ key }) => entry?.missing.includes(key)).map((field) => ({ ...field, required: true }));
}

/** The only one that can be used, or `default`. Among several others, the user must say. */
export function obviousEntry(entries: AccountEntry[]): AccountEntry | undefined {
  const usable = entries.filter(({ problem }) => !problem);
  return usable.length === 1 ? usable[0] : usable.find(({ name }) => name === "default");
}

/** Undefined while something is still missing. What is out of view is never sent. */
export function requestOf(provider: ProviderInfo, form: Form): NewAccount | undefined {
  const { way, file, entry, allowed, values, endpoint } = form;
  const asked = fieldsAsked(provider, form);
  const given = asked.filter(({ key }) => values[key]?.trim());
  if (asked.some((field) => field.required && !given.includes(field))) return undefined;
  const fields = Object.fromEntries(given.map(({ key }) => [key, values[key] ?? ""]));
  const typed = { file: null, entry: null, approved: null, fields, endpoint: endpoint.trim() };
  if (way === "fields") return given.length > 0 ? typed : undefined;
  if (!file || !entry || entry.problem || (entry.runs && entry.runs !== allowed)) return undefined;
  return { ...typed, file, entry: entry.name, approved: entry.runs };
}

/** It never holds a secret: the command asks for those. */
export function commandOf(verb: "add" | "replace", name: string, provider: ProviderInfo, form: Form): string {
  const { way, file, entry, values, endpoint } = form;
  const flags = verb === "add" ? ["--provider", provider.id] : [];
  if (way === "file" && file) flags.push("--from", file.kind === "file" ? file.path : "-");
  if (way === "file" && entry) flags.push("--entry", entry.name);
  for (const { key, secret, long } of fieldsAsked(provider, form)) {
    if (!secret && !long && values[key]?.trim()) flags.push("--set", `${key}=${values[key].trim()}`);
  }
  if (endpoint.trim()) flags.push("--endpoint", endpoint.trim());
  return commandLine("slipway", "account", verb, name, ...flags);
}
