import { expect, test } from "vitest";
import { cautionsOf } from "./words";

test.each([
  [true, "host", []],
  [false, "host", [/reach each other: /]],
  [null, "host", [/reach each other unless/]],
  [true, "app", [/only while Slipway is open/]],
  [false, "app", [/reach each other/, /only while Slipway is open/]],
] as const)("with policies enforced %s and the syncer in the %s", (policiesEnforced, syncer, said) => {
  expect(cautionsOf({ policiesEnforced, syncer })).toEqual(said.map((words) => expect.stringMatching(words)));
});
