// Edits to a profile's cloud pools. Those of one account and region are a site, and share its network.

import type { Pool, Profile, Region, Role } from "$lib/api/generated";
import { groupBy } from "$lib/format";
import { addPool, hasControlPlane, isOnCloud, machinesOf, sizeOf } from "./draft";

export type Site = Pick<Pool, "region" | "network" | "subnets"> & { account: string; pools: Pool[] };

export const placeOf = ({ account, region }: Pick<Pool, "account" | "region">) => JSON.stringify([account, region]);

export function sitesOf(profile: Profile): Site[] {
  return [...groupBy(profile.pools.filter(isOnCloud), placeOf).values()].map((pools) => {
    const { account = "", region, network, subnets } = pools[0] ?? {};
    return { account, region, network, subnets, pools };
  });
}

/** A pool that can be priced and planned. */
export const isComplete = (pool: Pool) => !isOnCloud(pool) || Boolean(pool.region && pool.size);

export function addCloudPool(profile: Profile, site: Omit<Site, "pools">, role: Role, count = 1): Pool {
  const { account, region, network, subnets } = site;
  return addPool(profile, { role, account, region, network, subnets: subnets && [...subnets], count });
}

/** The first machines of all are a control plane and two workers. The region and sizes are left to be suggested. */
export function addSite(profile: Profile, account: string, isManaged = false) {
  const first = !hasControlPlane(profile);
  if (first && !isManaged) addCloudPool(profile, { account }, "control-plane");
  addCloudPool(profile, { account }, "worker", first ? 2 : 1);
}

/** The answer to "Where should it run?". It takes the place of an earlier answer, but of nothing more elaborate. */
export function placeOn(profile: Profile, account?: string, isManaged = false) {
  const sites = sitesOf(profile);
  if (sites.some((site) => site.account === account)) return;
  if (sites.length === 1 && machinesOf(profile).length === 0) profile.pools = [];
  if (account) addSite(profile, account, isManaged);
}

export function removePools(profile: Profile, pools: Pool[]) {
  profile.pools = profile.pools.filter((pool) => !pools.includes(pool));
}

/** An autoscaler's limits give way, since they must hold the count. */
export function resizePool(pool: Pool, count: number) {
  pool.count = count;
  if (pool.min !== undefined && pool.min > count) pool.min = count;
  if (pool.max !== undefined && pool.max < count) pool.max = count;
}

/** The plan says which machine goes. */
export function shrinkPool(profile: Profile, name: string | null) {
  const pool = profile.pools.find((each) => each.name === name);
  if (pool?.count) resizePool(pool, pool.count - 1);
}

/** Zones, networks and images' ids mean nothing in another region. A site that is there already lends its network. */
export function moveSite(profile: Profile, site: Site, to: Pick<Site, "account" | "region">, families: string[]) {
  const joined = sitesOf(profile).find((other) => placeOf(other) === placeOf(to));
  for (const pool of site.pools) {
    if (to.account !== site.account) pool.size = undefined;
    pool.otherSizes = undefined;
    if (!families.includes(pool.image ?? "")) pool.image = undefined;
    Object.assign(pool, { account: to.account, region: to.region, zone: undefined });
  }
  setNetwork(site, joined?.network, joined?.subnets);
}

export function setNetwork(site: Site, network: string | undefined, subnets?: string[]) {
  for (const pool of site.pools) Object.assign(pool, { network, subnets: subnets && [...subnets] });
}

export function regionOption({ id, title }: Region) {
  return { value: id, name: title && title !== id ? `${id} · ${title}` : id };
}

/** The region last chosen for the account, else its first; but not one that the profile has already. */
export function suggestRegion(profile: Profile, account: string, regions: string[], last?: string) {
  const used = sitesOf(profile).flatMap((site) => (site.account === account ? (site.region ?? []) : []));
  const free = regions.filter((region) => !used.includes(region));
  return free.find((region) => region === last) ?? free[0] ?? regions[0];
}

/** The pool as the cluster has it now, if it has. A second pool that is given its name is not it. */
export function formerOf(before: Profile | undefined, profile: Profile, pool: Pool): Pool | undefined {
  if (profile.pools.find(({ name }) => name === pool.name) !== pool) return undefined;
  return before?.pools.find((former) => former.name === pool.name && isOnCloud(former));
}

/** What applying does to the machines that a pool has now. */
export function fateOf(former: Pool, pool: Pool): { deleted: number; replaced: number } {
  const kept = Math.min(sizeOf(former), sizeOf(pool));
  const differs = former.size !== pool.size || former.image !== pool.image;
  return { deleted: sizeOf(former) - kept, replaced: differs ? kept : 0 };
}
