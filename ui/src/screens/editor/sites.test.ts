import { expect, test } from "vitest";
import type { Pool, Profile } from "$lib/api/generated";
import { addHosts, countMachines, giveRole, withoutMachines } from "./draft";
import {
  addCloudPool,
  addSite,
  fateOf,
  formerOf,
  moveSite,
  placeOn,
  resizePool,
  type Site,
  setNetwork,
  shrinkPool,
  sitesOf,
  suggestRegion,
} from "./sites";

const pool = (name: string, more: Partial<Pool> = {}): Pool => ({
  name,
  role: name === "control" ? "control-plane" : "worker",
  hosts: [],
  account: "a",
  region: "north",
  size: "small",
  count: 1,
  ...more,
});
const profileOf = (...pools: Pool[]): Profile => ({ name: "demo", pools });
const outline = ({ pools }: Profile) => pools.map(({ name, account, count, hosts }) => [name, account, count ?? hosts]);
const site = (profile: Profile, index: number) => sitesOf(profile)[index] as Site;

test("the first site has a control plane, and later ones only workers", () => {
  const profile = profileOf();
  addSite(profile, "a");
  addSite(profile, "b");
  expect(outline(profile)).toEqual([
    ["control", "a", 1],
    ["workers", "a", 2],
    ["workers-2", "b", 1],
  ]);
});

test("own machines never land in a cloud pool", () => {
  const profile = profileOf(pool("control"), pool("workers"));
  addHosts(profile, ["h1", "h2"]);
  giveRole(profile, "h2", "control-plane");
  expect(outline(profile)).toEqual([
    ["control", "a", 1],
    ["workers", "a", 1],
    ["workers-2", undefined, ["h1"]],
    ["control-2", undefined, ["h2"]],
  ]);
  expect([countMachines(profile), countMachines(withoutMachines(profile))]).toEqual([4, 0]);
});

test("a second answer to where replaces the first, but not a mixed draft", () => {
  const profile = profileOf(pool("control", { count: 3 }));
  placeOn(profile, "a");
  expect(outline(profile)).toEqual([["control", "a", 3]]);
  placeOn(profile, "b");
  expect(sitesOf(profile).map(({ account }) => account)).toEqual(["b"]);
  addHosts(profile, ["h1"]);
  placeOn(profile);
  placeOn(profile, "c");
  expect(sitesOf(profile).map(({ account }) => account)).toEqual(["b", "c"]);
});

test("a site's pools share its network, those added later too", () => {
  const profile = profileOf(pool("control"), pool("workers"), pool("far", { region: "south" }));
  setNetwork(site(profile, 0), "net-1");
  addCloudPool(profile, site(profile, 0), "worker");
  expect(profile.pools.map(({ network }) => network)).toEqual(["net-1", "net-1", undefined, "net-1"]);
});

test("moving drops what belonged to the old place, and takes the new one's network", () => {
  const own = { zone: "north-1", network: "net-1" };
  const profile = profileOf(
    pool("control", { ...own, image: "debian-12" }),
    pool("workers", { ...own, image: "ami-1" }),
    pool("far", { region: "south", network: "net-2" }),
  );
  moveSite(profile, site(profile, 0), { account: "a", region: "south" }, ["debian-12"]);
  expect(profile.pools).toEqual([
    pool("control", { region: "south", network: "net-2", image: "debian-12" }),
    pool("workers", { region: "south", network: "net-2" }),
    pool("far", { region: "south", network: "net-2" }),
  ]);
  moveSite(profile, site(profile, 0), { account: "b" }, []);
  expect(profile.pools[2]).toEqual(pool("far", { account: "b", region: undefined, size: undefined }));
});

test("the region suggested is the last chosen, unless it is in use or gone", () => {
  const regions = ["north", "south", "west"];
  const suggested = ["west", "north", "gone"].map((last) =>
    suggestRegion(profileOf(pool("control")), "a", regions, last),
  );
  expect(suggested).toEqual(["west", "south", "south"]);
});

test("an edit says how many machines go, and how many are replaced", () => {
  const before = profileOf(pool("workers", { count: 3 }));
  const [former] = before.pools as [Pool];
  const [edited, namesake] = [pool("workers", { count: 3, size: "large" }), pool("workers")];
  const profile = profileOf(edited, namesake);
  shrinkPool(profile, "workers");
  expect([formerOf(before, profile, edited), formerOf(before, profile, namesake)]).toEqual([former, undefined]);
  expect(fateOf(former, edited)).toEqual({ deleted: 1, replaced: 2 });
  expect(fateOf(former, pool("workers", { count: 5 }))).toEqual({ deleted: 0, replaced: 0 });
  expect(fateOf(former, pool("workers", { count: 5, image: "rocky-9" }))).toEqual({ deleted: 0, replaced: 3 });
});

test("an autoscaler's limits widen to hold the count, and never narrow", () => {
  const [scaled, fixed] = [pool("workers", { count: 2, min: 2, max: 3 }), pool("fixed")];
  shrinkPool(profileOf(scaled), "workers");
  expect([scaled.min, scaled.count, scaled.max]).toEqual([1, 1, 3]);
  resizePool(scaled, 5);
  resizePool(fixed, 5);
  expect([scaled.min, scaled.count, scaled.max]).toEqual([1, 5, 5]);
  expect(fixed).toEqual(pool("fixed", { count: 5 }));
});
