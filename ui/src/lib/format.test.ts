import { expect, test } from "vitest";
import { bytes, commandLine, day, duration } from "./format";

test.each([
  [-5, "0 s"],
  [20, "0.1 s"],
  [990, "1 s"],
  [59_600, "1 min"],
  [61_000, "1 min 1 s"],
  [3_720_000, "1 h 2 min"],
])("%i ms is %s", (milliseconds, text) => expect(duration(milliseconds)).toBe(text));

test("sizes use the unit that reads best", () => {
  expect([2 ** 29, 1.94 * 2 ** 30, 23.4 * 2 ** 30, 2 ** 41].map(bytes)).toEqual([
    "512 MiB",
    "1.9 GiB",
    "23 GiB",
    "2 TiB",
  ]);
});

test("a date is the same day in every time zone", () => expect(day("2026-10-27")).toBe("27 Oct 2026"));

test("a command quotes only what a shell would change", () => {
  expect(commandLine("slipway", "--to", "/tmp/a.backup")).toBe("slipway --to /tmp/a.backup");
  expect(commandLine("my files/$x", "it's")).toBe(`'my files/$x' 'it'\\''s'`);
});
