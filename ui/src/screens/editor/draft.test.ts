import { expect, test } from "vitest";
import type { Problem, Profile } from "$lib/api/generated";
import {
  addHosts,
  editHost,
  giveRole,
  loginOf,
  machinesOf,
  patched,
  problemsAt,
  removeHost,
  replaceHost,
  withoutMachines,
} from "./draft";

const elaborate = (): Profile => ({
  name: "demo",
  network: { plugin: "routed", allow: ["203.0.113.0/24"] },
  ssh: { user: "ops", key: "/keys/all" },
  pools: [
    { name: "control", role: "control-plane", hosts: ["a"] },
    {
      name: "gpu",
      role: "worker",
      labels: { gpu: "yes" },
      ssh: { credential: "gpu", port: 2222 },
      hosts: [{ address: "b", internal: "10.0.0.2" }],
    },
  ],
});
const layout = (profile: Profile) => profile.pools.map(({ name, hosts }) => [name, hosts]);

test("the first machine is the control plane and the others are workers", () => {
  const profile: Profile = { name: "demo", pools: [] };
  expect(addHosts(profile, ["a", "b"])).toEqual([]);
  expect(addHosts(profile, ["B", "c"])).toEqual(["B"]);
  expect(profile.pools).toEqual([
    { name: "control", role: "control-plane", hosts: ["a"] },
    { name: "workers", role: "worker", hosts: ["b", "c"] },
  ]);
});

test("the roles of a table or an inventory come before the order of its machines", () => {
  const profile: Profile = { name: "demo", pools: [] };
  addHosts(profile, ["a", "b", { address: "c", name: "big" }], { b: "etcd", c: "control-plane" });
  expect(layout(profile)).toEqual([
    ["control", [{ address: "c", name: "big" }]],
    ["workers", ["a"]],
    ["etcd", ["b"]],
  ]);
});

test("edits that undo each other leave keys that the form does not show as they were", () => {
  const profile = elaborate();
  addHosts(profile, ["c"]);
  editHost(profile, "a", { name: "first" });
  editHost(profile, "b", { name: "big" });
  expect(profile.pools[1]?.hosts[0]).toEqual({ address: "b", internal: "10.0.0.2", name: "big" });
  editHost(profile, "a", { name: "" });
  editHost(profile, "b", { name: "" });
  removeHost(profile, "c");
  expect(profile).toStrictEqual(elaborate());
});

test("a new control plane joins the others", () => {
  const profile: Profile = { name: "demo", pools: [] };
  addHosts(profile, ["a", "b", "c"]);
  giveRole(profile, "c", "control-plane");
  expect(layout(profile)).toEqual([
    ["control", ["a", "c"]],
    ["workers", ["b"]],
  ]);
});

test("etcd's machines get a pool of their own, which later machines do not join", () => {
  const profile: Profile = { name: "demo", pools: [] };
  addHosts(profile, ["a", "b"]);
  giveRole(profile, "b", "etcd");
  addHosts(profile, ["c"]);
  expect(profile.pools.map(({ name, role, hosts }) => [name, role, hosts])).toEqual([
    ["control", "control-plane", ["a"]],
    ["etcd", "etcd", ["b"]],
    ["workers", "worker", ["c"]],
  ]);
});

test("a profile for other machines keeps its settings, and leaves the original alone", () => {
  const profile = elaborate();
  expect(withoutMachines(profile)).toEqual({ ...profile, pools: [{ ...profile.pools[1], hosts: [] }] });
  expect(profile).toStrictEqual(elaborate());
});

test("a replacement keeps the pool and the login, but not the name", () => {
  const old = { address: "a", name: "old", internal: "10.0.0.1", ssh: { port: 2222 } };
  const profile: Profile = { name: "demo", pools: [{ name: "control", role: "control-plane", hosts: [old, "b"] }] };
  replaceHost(profile, "a", "z");
  expect(profile.pools[0]?.hosts).toEqual([{ address: "z", ssh: { port: 2222 } }, "b"]);
});

test("a machine that changes pool keeps its key and port", () => {
  const profile = elaborate();
  giveRole(profile, "a", "worker", machinesOf(profile).find(({ address }) => address === "b")?.pool.name);
  giveRole(profile, "b", "control-plane");
  const [b, a] = machinesOf(profile).map((machine) => loginOf(profile, machine));
  expect(b).toEqual({ user: "ops", credential: "gpu", port: 2222 });
  expect(a).toEqual({ user: "ops", key: "/keys/all", port: 22 });
});

test("an emptied pool goes, unless it has settings", () => {
  const profile = elaborate();
  removeHost(profile, "b");
  giveRole(profile, "a", "worker", "edge");
  expect(layout(profile)).toEqual([
    ["gpu", []],
    ["edge", ["a"]],
  ]);
});

test("a new pool does not take the name of one with another role", () => {
  const profile: Profile = { name: "demo", pools: [{ name: "workers", role: "control-plane", hosts: ["a"] }] };
  addHosts(profile, ["b"]);
  expect(layout(profile)).toEqual([
    ["workers", ["a"]],
    ["workers-2", ["b"]],
  ]);
});

test("blank settings leave no key behind", () => {
  expect(patched({ user: "ops", jump: "j" }, { jump: "" })).toStrictEqual({ user: "ops" });
  expect(patched({ user: "ops" }, { user: "" })).toBeUndefined();
});

test("a path finds the problems below it, and no neighbour's", () => {
  const subjects = ["pools[0].hosts[1]", "pools[0].hosts[1].name", "pools[0].hosts[10]", "sshd"];
  const problems = subjects.map((subject) => ({ subject }) as Problem);
  expect(problemsAt(problems, "pools[0].hosts[1]").map(({ subject }) => subject)).toEqual(subjects.slice(0, 2));
  expect(problemsAt(problems, "ssh")).toEqual([]);
});
