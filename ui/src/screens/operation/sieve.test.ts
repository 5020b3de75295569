import { expect, test } from "vitest";
import { sieve } from "./sieve";

test("each item is tried once, and earlier finds are kept", () => {
  const tried: number[] = [];
  const even = sieve((item: number) => tried.push(item) > 0 && item % 2 === 0);
  const first = even([1, 2]);
  expect(even([1, 2, 3])).toBe(first);
  expect(even([1, 2, 3, 4])).toEqual([2, 4]);
  expect(first).toEqual([2]);
  expect(tried).toEqual([1, 2, 3, 4]);
});
