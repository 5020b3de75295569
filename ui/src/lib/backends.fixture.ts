// Descriptions for tests, in the shapes that the real ones have.

import type { Ability, BackendInfo } from "./api/generated";
import { unknownBackend } from "./backends";

const POOLS = "name role labels taints region zone account size count image disk network subnets";

function described(more: Partial<BackendInfo>, keys: string, poolKeys: string, cannot: Ability[]): BackendInfo {
  return {
    ...unknownBackend("kubeadm"),
    creates: true,
    roles: ["control-plane", "worker"],
    keys: [
      ...`name backend addons kubernetes network.services network.allow ${keys}`.split(" "),
      ...`${POOLS} ${poolKeys}`.split(" ").map((key) => `pools.${key}`),
    ],
    cannot: cannot.map((ability) => ({ ability, why: "", remedy: "" })),
    ...more,
  };
}

export const KUBEADM = described(
  { roles: ["control-plane", "worker", "etcd"], plugins: ["routed", "calico", "cilium"] },
  "network.plugin network.pods api.names api.address etcd ssh packages backups",
  "hosts ssh",
  ["refresh", "unlock"],
);
export const EKS = described({ kind: "eks", provider: "aws", roles: ["worker"] }, "eks", "min max spot otherSizes", [
  "certificates",
  "ssh",
]);
export const KOPS = described(
  { kind: "kops", provider: "aws", plugins: ["calico", "cilium"] },
  "network.plugin network.pods api.names kops",
  "min max",
  ["certificates", "ssh"],
);
export const NESTED: BackendInfo = {
  ...unknownBackend("nested"),
  creates: true,
  host: "Host cluster",
  keys: "name backend addons kubernetes host nested network.services network.domain api.address api.names".split(" "),
};
export const ACK: BackendInfo = {
  ...unknownBackend("ack"),
  creates: true,
  provider: "alibaba",
  keys: "name backend addons kubernetes ack network.services".split(" "),
};
export const IMPORTED = described({ kind: "imported", creates: false, roles: [] }, "", "", ["edit", "certificates"]);
