import { expect, test } from "vitest";
import type { Pool, Profile } from "$lib/api/generated";
import { ACK, EKS, IMPORTED, KOPS, KUBEADM, NESTED } from "$lib/backends.fixture";
import { placeOn } from "./sites";
import { backendsFor, switchBackend } from "./switching";

const PLACE = { account: "a", region: "north" };
const pool = (name: string, more: Partial<Pool> = {}): Pool => ({
  name,
  role: name === "control" ? "control-plane" : "worker",
  hosts: [],
  ...PLACE,
  count: 1,
  ...more,
});
const OWN: Pool = { name: "own", role: "worker", hosts: ["h1"] };

const elaborate = (): Profile => ({
  name: "demo",
  kubernetes: "1.34.3",
  network: { plugin: "routed", pods: "10.1.0.0/16", allow: ["192.0.2.0/24"] },
  api: { address: "api.example", names: ["k8s.example"] },
  packages: ["nfs-common"],
  addons: ["metrics-server"],
  pools: [
    pool("control"),
    pool("members", { role: "etcd" }),
    pool("workers", { size: "big", image: "debian-12", labels: { a: "b" } }),
    pool("far", { region: "south" }),
    OWN,
  ],
});

test("a managed service keeps one region's workers, and only the keys that it takes", () => {
  const profile = elaborate();
  switchBackend(profile, EKS, "a");
  expect(profile).toEqual({
    name: "demo",
    backend: "eks",
    network: { allow: ["192.0.2.0/24"] },
    addons: ["metrics-server"],
    pools: [pool("workers", { size: "big", labels: { a: "b" } })],
  });
});

test.each([
  ["routed", undefined],
  ["cilium", "cilium"],
] as const)("the pod network %s stays only if the backend has it", (plugin, kept) => {
  const profile = { ...elaborate(), network: { plugin, pods: "10.1.0.0/16" } };
  switchBackend(profile, KOPS, "a");
  expect([profile.network, profile.api]).toEqual([{ plugin: kept, pods: "10.1.0.0/16" }, { names: ["k8s.example"] }]);
  expect(profile.pools.map(({ name }) => name)).toEqual(["control", "workers"]);
});

test("leaving a managed service brings a control plane, on the same network", () => {
  const workers = pool("workers", { network: "vpc-1", min: 0, max: 4, spot: true, otherSizes: ["b"] });
  const profile: Profile = { name: "demo", backend: "eks", eks: { storage: false }, pools: [workers] };
  switchBackend(profile, KUBEADM, "a");
  const network = { network: "vpc-1" };
  expect(profile).toEqual({ name: "demo", pools: [pool("control", network), pool("workers", network)] });
});

test("a control plane alone gains workers, which a delegated backend needs", () => {
  const profile: Profile = { name: "demo", pools: [pool("control")] };
  switchBackend(profile, EKS, "a");
  expect(profile.pools).toEqual([pool("workers", { count: 2 })]);
});

test("choosing the same backend again changes nothing", () => {
  const profile = elaborate();
  switchBackend(profile, KUBEADM, "a");
  expect(profile).toEqual(elaborate());
});

test("in another account, a managed cluster starts with two workers", () => {
  const profile = elaborate();
  switchBackend(profile, EKS, "b");
  placeOn(profile, "b", true);
  expect(profile.pools).toEqual([{ name: "workers", role: "worker", hosts: [], account: "b", count: 2 }]);
});

test("a tenant keeps no pool, and leaves none of its keys behind", () => {
  const profile = elaborate();
  const kept = { name: "demo", api: elaborate().api, addons: ["metrics-server"], pools: [] };
  switchBackend(profile, NESTED);
  expect(profile).toEqual({ ...kept, backend: "nested" });
  Object.assign(profile, { host: "hub", nested: { replicas: 3 } });
  switchBackend(profile, KUBEADM);
  expect(profile).toEqual(kept);
});

test("a serverless cluster has an account and no pool, and forgets another account's network", () => {
  const profile = elaborate();
  switchBackend(profile, ACK, "a");
  const ack = { account: "a", region: "" };
  expect(profile).toEqual({ name: "demo", backend: "ack", ack, addons: ["metrics-server"], pools: [] });
  profile.ack = { ...PLACE, vpc: "vpc-1", vswitches: ["vsw-1"] };
  switchBackend(profile, ACK, "a");
  expect(profile.ack.vpc).toBe("vpc-1");
  switchBackend(profile, ACK, "b");
  expect(profile.ack).toEqual({ account: "b", region: "" });
});

test("a delegated backend is offered only to one site at its provider", () => {
  const offered = (provider: string, ...pools: Pool[]) =>
    backendsFor({ name: "demo", pools }, [KUBEADM, EKS, KOPS, NESTED, ACK, IMPORTED], provider).map(({ kind }) => kind);
  expect(offered("aws", pool("control"))).toEqual(["kubeadm", "eks", "kops"]);
  expect(offered("hetzner", pool("control"))).toEqual(["kubeadm"]);
  expect(offered("aws", pool("control"), OWN)).toEqual(["kubeadm"]);
  expect(offered("aws", pool("control"), pool("far", { region: "south" }))).toEqual(["kubeadm"]);
});
