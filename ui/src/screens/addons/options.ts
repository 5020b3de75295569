// An option's value, to and from the text of its field.

import type { JsonValue, OptionKind } from "$lib/api/generated";

export function textOf(value: JsonValue | undefined): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.map(textOf).join("\n");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Undefined if it is blank. What is no number stays text, so that the catalogue's own check explains it. */
export function parsed(kind: OptionKind, text: string): JsonValue | undefined {
  const trimmed = text.trim();
  if (trimmed === "") return undefined;
  if (kind === "list") return trimmed.split(/\s*\n\s*/);
  const isNumber = (kind === "integer" || kind === "number") && /^-?(\d{1,15}\.?\d*|\.\d+)$/.test(trimmed);
  return isNumber ? Number(trimmed) : trimmed;
}
