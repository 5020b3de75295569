import { expect, test } from "vitest";
import { IMPORTED, KOPS, KUBEADM } from "./backends.fixture";
import { expiryLook, expiryWarning } from "./expiry";

const DAY = 86_400_000;

test("a cluster is marked from thirty days ahead", () => {
  const warnings = [null, 30 * DAY + 1, 30 * DAY, DAY, DAY - 1, 0].map(
    (expiresAt) => expiryWarning(expiresAt, KUBEADM, 0)?.word,
  );
  expect(warnings).toEqual([
    undefined,
    undefined,
    "A certificate expires in 30 days",
    "A certificate expires in 1 day",
    "A certificate expires within a day",
    "A certificate has expired",
  ]);
});

test.each([IMPORTED, KOPS])("$kind shows no certificates, so it is the credential that expires", (backend) => {
  expect(expiryWarning(0, backend, 0)?.word).toBe("The credential has expired");
});

test("a certificate's days are never rounded up", () => {
  const looks = [3649 * DAY, 365 * DAY - 1, 30 * DAY, 1, -DAY].map((at) => expiryLook(at, 0));
  expect(looks.map(({ word, tone }) => [word, tone])).toEqual([
    ["9 years left", "good"],
    ["364 days left", "good"],
    ["30 days left", "warn"],
    ["Under a day left", "warn"],
    ["Expired", "bad"],
  ]);
});
