import { expect, test } from "vitest";
import { commandOf, describe, mirrorsOf, wordsOf } from "./words";

test("mirrors are typed as they are shown, and a half-typed one is kept", () => {
  const mirrors = { "docker.io": "https://m.example/v2/hub", "quay.io": "" };
  expect(mirrorsOf(["docker.io=https://m.example/v2/hub", "quay.io"])).toEqual(mirrors);
  expect(mirrorsOf(wordsOf(mirrors))).toEqual(mirrors);
  expect(mirrorsOf(wordsOf(undefined))).toBeUndefined();
});

test("sources are told in a line", () => {
  expect(describe()).toBe("The internet.");
  expect(describe({ bundle: "/a", authorities: ["/b", "/c"] })).toBe("The bundle /a; 2 private CAs.");
});

test("the command has what the dialog has", () => {
  const request = { releases: ["1.35"], packages: ["/my debs"], skipImages: [], computer: null };
  expect(commandOf("a", { ...request, architectures: ["arm64"] })).toBe(
    "slipway bundle a.yaml --to a.bundle --architecture arm64 --release 1.35 --packages '/my debs'",
  );
});
