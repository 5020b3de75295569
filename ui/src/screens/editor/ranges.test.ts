import { expect, test } from "vitest";
import { admitsEveryone, shutsOut } from "./ranges";

test("a range of length zero is the whole internet", () => {
  const lists = [["10.0.0.0/8", "0.0.0.0/0"], ["::/0"], ["10.0.0.0/20"], []];
  expect(lists.map(admitsEveryone)).toEqual([true, true, false, false]);
});

test.each([
  [["203.0.113.0/24"], false],
  [["10.0.0.0/8", "203.0.113.200"], false],
  [["128.0.0.0/1"], false],
  [["203.0.113.0/25"], true],
  [["2001:db8::/32"], true],
])("whether %s shuts this computer out", (ranges, expected) => {
  expect(shutsOut(ranges, "203.0.113.200/32")).toBe(expected);
});
