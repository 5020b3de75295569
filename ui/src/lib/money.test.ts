import { expect, test } from "vitest";
import type { Estimate } from "./api/generated";
import { money, totalOf } from "./money";

function estimate(totals: Estimate["totals"], ...prices: (number | null)[]): Estimate {
  const items = prices.map((monthly) => ({ subject: "workers", what: "small", count: 1, monthly, currency: null }));
  return { items, totals, notes: [] };
}

test("free is not unknown, and an odd currency does not stop the screen", () => {
  expect([money(1234.5, "USD"), money(0, "EUR"), money(null, "EUR")]).toEqual(["$1,234.50", "€0.00", "unknown"]);
  expect([money(3, null), money(3, "credits")]).toEqual(["3.00", "3.00"]);
});

test("a total says when it is only part of the bill", () => {
  expect(totalOf(estimate({ EUR: 12, USD: 30 }, 12, 30))).toBe("€12.00 + $30.00");
  expect(totalOf(estimate({ EUR: 12 }, 12, null))).toBe("at least €12.00");
  expect(totalOf(estimate({}, null))).toBe("unknown");
  expect(totalOf(estimate({ USD: 0 }, 0, null))).toBe("unknown");
});
