// Prices as people read them. What is not known is said to be unknown, and never counted as nothing.

import type { Estimate } from "./api/generated";

export function money(amount: number | null | undefined, currency: string | null | undefined): string {
  if (amount === null || amount === undefined) return "unknown";
  const isCode = currency && /^[a-z]{3}$/i.test(currency);
  const style = isCode ? ({ style: "currency", currency } as const) : {};
  return new Intl.NumberFormat("en", { ...style, minimumFractionDigits: 2, maximumFractionDigits: 2 }).format(amount);
}

/** Currencies are never converted, and a sum that lacks an item is only a floor. */
export function totalOf({ items, totals }: Estimate): string {
  const sums = Object.entries(totals).map(([currency, amount]) => money(amount, currency));
  const partial = items.some(({ monthly }) => monthly === null);
  if (sums.length === 0 || (partial && items.every(({ monthly }) => !monthly))) return "unknown";
  return `${partial ? "at least " : ""}${sums.join(" + ")}`;
}
