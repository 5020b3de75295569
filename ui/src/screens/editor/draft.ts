// Edits to a profile. The form works on the profile itself, so keys that it does not show are never lost.

import type { BackendInfo, Host, HostDetails, Pool, Problem, Profile, Role, SshSettings } from "$lib/api/generated";
import { isMachineless, isNested } from "$lib/backends";
import { count, freeName } from "$lib/format";

/** `path` is where the host stands in the profile, as problems name it. */
export type Machine = HostDetails & { pool: Pool; path: string };

export const DEFAULT_NETWORK = { pods: "10.244.0.0/16", services: "10.96.0.0/12", domain: "cluster.local" };

/** What a profile that names none gets. Without machines, the ranges are known only once there is a plan. */
export function usualNetworkOf(backend: BackendInfo): typeof DEFAULT_NETWORK {
  if (!isMachineless(backend)) return DEFAULT_NETWORK;
  const [pods, services] = isNested(backend) ? ["The host's", "A slice of the host's"] : ["The VPC's", "Automatic"];
  return { ...DEFAULT_NETWORK, pods, services };
}

const detailsOf = (host: Host): HostDetails => (typeof host === "string" ? { address: host } : host);

/** `base` with `change`, less whatever is left blank; undefined if that is everything. */
export function patched<T extends object>(base: T | undefined, change: Partial<T>): T | undefined {
  const kept = Object.entries({ ...base, ...change }).filter(([, value]) => value !== undefined && value !== "");
  return kept.length > 0 ? (Object.fromEntries(kept) as T) : undefined;
}

/** `list` with or without `item`; undefined if nothing is left. */
export function toggled<T>(list: T[] | undefined, item: T, on: boolean): T[] | undefined {
  const kept = [...(list ?? []).filter((each) => each !== item), ...(on ? [item] : [])];
  return kept.length > 0 ? kept : undefined;
}

function shortest(host: HostDetails): Host {
  const kept = patched(host, {}) ?? host;
  return Object.keys(kept).length === 1 ? host.address : kept;
}

export const isOnCloud = (pool: Pool) => pool.account !== undefined;
export const sizeOf = (pool: Pool) => (isOnCloud(pool) ? (pool.count ?? 0) : pool.hosts.length);
/** With what an autoscaler may add. */
export const mostOf = (pool: Pool) => Math.max(sizeOf(pool), pool.max ?? 0);

/** The user's own and those on clouds; with `role`, only those that have it. */
export function countMachines({ pools }: Pick<Profile, "pools">, role?: Role): number {
  return pools.reduce((sum, pool) => sum + (!role || pool.role === role ? sizeOf(pool) : 0), 0);
}

/** Its machines, or where it runs without any. */
export function extentOf(profile: Profile): string {
  if (profile.pools.length === 0 && profile.host) return `Inside ${profile.host}`;
  return profile.ack ? `Serverless in ${profile.ack.region}` : count(countMachines(profile), "machine");
}

/** What planning is busy with. */
export function lookingAt({ pools, host, ack }: Profile): string {
  if (ack || pools.some(isOnCloud)) return "Looking at the cloud";
  return host ? `Looking at ${host}` : "Looking at every machine";
}

export const hasControlPlane = (profile: Profile) => countMachines(profile, "control-plane") > 0;

/** The user's own. */
export function machinesOf(profile: Profile): Machine[] {
  return profile.pools.flatMap((pool, poolIndex) =>
    pool.hosts.map((host, index) => ({ ...detailsOf(host), pool, path: `pools[${poolIndex}].hosts[${index}]` })),
  );
}

/** A host's own settings over its pool's, over the profile's. `key` and `credential` are one choice. */
export function loginOf(profile: Profile, machine: Machine): SshSettings {
  const { key, credential } =
    [machine.ssh, machine.pool.ssh, profile.ssh].find((ssh) => ssh?.key || ssh?.credential) ?? {};
  return patched({ ...profile.ssh, ...machine.pool.ssh, ...machine.ssh }, { key, credential }) ?? {};
}

const POOL_NAMES: Record<Role, string> = { "control-plane": "control", etcd: "etcd", worker: "workers" };

export function addPool(profile: Profile, { name, ...settings }: Partial<Pool> & { role: Role }): Pool {
  const taken = profile.pools.map((pool) => pool.name);
  const first = settings.role === "control-plane" && !profile.pools.some(({ role }) => role === "control-plane");
  const index = first ? 0 : profile.pools.length;
  const pool = { name: freeName(name || POOL_NAMES[settings.role], taken), hosts: [], ...settings };
  profile.pools.splice(index, 0, pool);
  // Read back: in the window, what was stored is a reactive copy.
  return profile.pools[index] ?? pool;
}

function poolFor(profile: Profile, role: Role, name?: string): Pool {
  const found = profile.pools.find((pool) => !isOnCloud(pool) && pool.role === role && (!name || pool.name === name));
  return found ?? addPool(profile, { role, name });
}

/**
 * Unless there is a control plane or `roles` names one, the first machine without a role becomes it.
 * Returns the addresses that were there already.
 */
export function addHosts(profile: Profile, hosts: Host[], roles: Partial<Record<string, Role>> = {}): string[] {
  const present = new Set(machinesOf(profile).map(({ address }) => address.toLowerCase()));
  const isPresent = (host: Host) => present.has(detailsOf(host).address.toLowerCase());
  const listed = new Map(Object.entries(roles));
  const isLed = Object.values(roles).includes("control-plane");
  for (const host of hosts.filter((host) => !isPresent(host))) {
    const usual = isLed || hasControlPlane(profile) ? "worker" : "control-plane";
    poolFor(profile, listed.get(detailsOf(host).address) ?? usual).hosts.push(host);
  }
  return hosts.filter(isPresent).map((host) => detailsOf(host).address);
}

export function editHost(profile: Profile, address: string, change: Partial<HostDetails>) {
  for (const pool of profile.pools) {
    const index = pool.hosts.findIndex((host) => detailsOf(host).address === address);
    const host = pool.hosts[index];
    if (host) pool.hosts[index] = shortest({ ...detailsOf(host), ...change });
  }
}

/** An emptied pool goes too, unless it holds settings of its own. */
function dropBarePools(profile: Profile) {
  profile.pools = profile.pools.filter(
    ({ name, role, hosts, ...settings }) => hosts.length > 0 || patched(settings, {}),
  );
}

function take(pool: Pool, address: string) {
  pool.hosts = pool.hosts.filter((host) => detailsOf(host).address !== address);
}

export function removeHost(profile: Profile, address: string) {
  for (const pool of profile.pools) take(pool, address);
  dropBarePools(profile);
}

/** The same cluster with no machines yet. */
export function withoutMachines(profile: Profile): Profile {
  const own = profile.pools.filter((pool) => !isOnCloud(pool));
  const emptied = { ...profile, pools: own.map((pool) => ({ ...pool, hosts: [] })) };
  dropBarePools(emptied);
  return emptied;
}

/** The machine keeps its login, though that may have come from the pool that it leaves. */
function move(profile: Profile, machine: Machine, to: Pool) {
  const { pool, path, ...host } = machine;
  if (pool === to) return;
  // What the new pool would otherwise impose is spelled out as SSH's own default.
  const defaults = { port: to.ssh?.port && 22, jump: to.ssh?.jump && "none" };
  const ssh = pool.ssh || to.ssh ? patched<SshSettings>(defaults, loginOf(profile, machine)) : host.ssh;
  take(pool, host.address);
  to.hosts.push(shortest({ ...host, ssh }));
}

/** The new machine takes the old one's place and login. Its name and its address for cluster traffic are its own. */
export function replaceHost(profile: Profile, address: string, replacement: Host) {
  const { ssh, ...host } = detailsOf(replacement);
  const former = machinesOf(profile).find((machine) => machine.address === address);
  editHost(profile, address, { name: undefined, internal: undefined, ...host, ssh: patched(former?.ssh, ssh ?? {}) });
}

/** Into the pool of this role and name, which is made if need be; with no name, into the role's first. */
export function giveRole(profile: Profile, address: string, role: Role, poolName?: string) {
  const machine = machinesOf(profile).find((machine) => machine.address === address);
  if (machine) move(profile, machine, poolFor(profile, role, poolName));
  dropBarePools(profile);
}

/** The problems with the key at `path`, or with any below it. */
export function problemsAt(problems: Problem[], path: string): Problem[] {
  return problems.filter(
    ({ subject }) => subject === path || subject?.startsWith(`${path}.`) || subject?.startsWith(`${path}[`),
  );
}
