import { expect, test } from "vitest";
import { isManaged, upgradeFor } from "./backends";
import { EKS, IMPORTED, KOPS, KUBEADM } from "./backends.fixture";

test("only a backend that makes clusters without control planes is managed", () => {
  expect([KUBEADM, EKS, KOPS, IMPORTED].map(isManaged)).toEqual([false, true, false, false]);
});

test.each([
  [KUBEADM, ["1.36.1", "1.35.4", "1.34.10"], "1.34.3", "1.36.1"],
  [KUBEADM, ["1.34.10"], "1.34.9", "1.34.10"],
  [KUBEADM, ["1.34.3"], "1.34.3", undefined],
  [KUBEADM, ["1.34.3"], "1.35.0", undefined],
  [KOPS, ["1.36.1", "1.35.4", "1.34.3"], "1.34.3", "1.35.4"],
  [EKS, ["1.36", "1.35", "1.34"], "1.34", "1.35"],
  [EKS, ["1.34"], "1.34.2", undefined],
  [EKS, ["1.34.3"], "1.34", undefined],
])("the upgrade on offer, case %#", (backend, releases, version, offered) => {
  expect(upgradeFor(backend, releases, version)).toBe(offered);
});
