// Giving a draft to another backend. What the new one would refuse is dropped, and the rest is kept.

import type { BackendInfo, Profile } from "$lib/api/generated";
import { isDelegated, isMachineless, takes, USUAL_BACKEND } from "$lib/backends";
import { hasControlPlane, machinesOf, patched } from "./draft";
import { addCloudPool, sitesOf } from "./sites";

function dropRefused(backend: BackendInfo, prefix: string, settings: object | undefined, kept: string[] = []) {
  for (const key of Object.keys(settings ?? {})) {
    if (settings && !kept.includes(key) && !takes(backend, prefix + key)) Reflect.deleteProperty(settings, key);
  }
}

/** `account` is where the cluster is to be. A delegated backend keeps only the pools of one of its regions. */
export function switchBackend(profile: Profile, backend: BackendInfo, account?: string) {
  const sites = sitesOf(profile);
  const site = isDelegated(backend) ? sites.find((each) => each.account === account) : sites[0];
  if (isMachineless(backend)) profile.pools = [];
  if (isDelegated(backend)) profile.pools = site?.pools.filter(({ role }) => backend.roles.includes(role)) ?? [];
  // The region is left to be suggested.
  if (takes(backend, "ack") && account && profile.ack?.account !== account) profile.ack = { account, region: "" };
  if ((profile.backend ?? USUAL_BACKEND) === backend.kind) return;

  profile.backend = backend.kind === USUAL_BACKEND ? undefined : backend.kind;
  // Each backend has releases and images of its own.
  profile.kubernetes = undefined;
  dropRefused(backend, "", profile, ["pools", "network", "api"]);
  dropRefused(backend, "network.", profile.network);
  dropRefused(backend, "api.", profile.api);
  profile.network = patched(profile.network, {
    plugin: backend.plugins.find((each) => each === profile.network?.plugin),
  });
  profile.api = patched(profile.api, {});
  for (const pool of profile.pools) {
    pool.image = undefined;
    dropRefused(backend, "pools.", pool, ["hosts"]);
  }

  if (isMachineless(backend)) return;
  if (site && backend.roles.includes("control-plane") && !hasControlPlane(profile)) {
    addCloudPool(profile, site, "control-plane");
  }
  if (site && isDelegated(backend) && !profile.pools.some(({ role }) => role === "worker")) {
    addCloudPool(profile, site, "worker", 2);
  }
}

/** Those that could build the draft without losing a machine's place. `provider` is that of its first account. */
export function backendsFor(profile: Profile, all: BackendInfo[], provider: string | undefined): BackendInfo[] {
  const hasOneSite = sitesOf(profile).length === 1 && machinesOf(profile).length === 0;
  const withPools = all.filter((each) => each.creates && !isMachineless(each));
  return withPools.filter((each) => !isDelegated(each) || (hasOneSite && each.provider === provider));
}
