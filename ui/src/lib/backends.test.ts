import { expect, test } from "vitest";
import { isMachineless, isManaged, isNested, upgradeFor } from "./backends";
import { ACK, EKS, IMPORTED, KOPS, KUBEADM, NESTED } from "./backends.fixture";

test.each([
  ["managed", isManaged, [EKS, ACK]],
  ["without machines", isMachineless, [NESTED, ACK]],
  ["nested", isNested, [NESTED]],
])("which backends are %s", (_, is, those) => {
  expect([KUBEADM, EKS, KOPS, NESTED, ACK, IMPORTED].filter(is)).toEqual(those);
});

test.each([
  [KUBEADM, ["1.36.1", "1.35.4", "1.34.10"], "1.34.3", "1.36.1"],
  [KUBEADM, ["1.34.10"], "1.34.9", "1.34.10"],
  [KUBEADM, ["1.34.3"], "1.34.3", undefined],
  [KUBEADM, ["1.34.3"], "1.35.0", undefined],
  [KOPS, ["1.36.1", "1.35.4", "1.34.3"], "1.34.3", "1.35.4"],
  [NESTED, ["1.36.1", "1.35.4", "1.34.3"], "1.34.3", "1.35.4"],
  [EKS, ["1.36", "1.35", "1.34"], "1.34", "1.35"],
  [EKS, ["1.34"], "1.34.2", undefined],
  [EKS, ["1.34.3"], "1.34", undefined],
])("the upgrade on offer, case %#", (backend, releases, version, offered) => {
  expect(upgradeFor(backend, releases, version)).toBe(offered);
});
