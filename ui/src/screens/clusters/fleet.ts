// How the fleet's rows sort, and what they add up to.

import type { Cluster, Health, NodeCounts, Pulse } from "$lib/api/generated";
import { naturalKey } from "$lib/format";
import { isMeantToBeDown } from "$lib/status";
import { sharesOf } from "../cluster/shares";

export type Member = { cluster: Cluster; pulse: Pulse | undefined };

const ORDER: Health[] = ["unreachable", "unauthorised", "degraded", "absent", "healthy"];

export const unwellOf = ({ total, ready }: NodeCounts) => total - ready;
export const versionOf = ({ cluster, pulse }: Member) => pulse?.serverVersion ?? cluster.kubernetes;

/** The worst is lowest. Of two degraded clusters, that is the one with more of its nodes unwell. */
function rank({ cluster, pulse }: Member): number {
  if (cluster.state === "failed") return -1;
  if (!pulse || isMeantToBeDown(cluster)) return ORDER.indexOf("absent");
  const share = pulse.health === "degraded" ? unwellOf(pulse.counts) / Math.max(1, pulse.counts.total) : 0;
  return ORDER.indexOf(pulse.health) - share / 2;
}

function fullness({ pulse }: Member, measure: "cpuMillis" | "memoryBytes"): number {
  const { used, requested } = sharesOf(pulse?.capacity ?? null, pulse?.usage ?? null, measure);
  return used ?? requested ?? -1;
}

export const KEYS = {
  Name: ({ cluster }: Member) => naturalKey(cluster.name),
  Status: rank,
  Nodes: ({ cluster, pulse }: Member) => pulse?.counts.total || cluster.machines,
  Version: (member: Member) => naturalKey(versionOf(member) ?? ""),
  CPU: (member: Member) => fullness(member, "cpuMillis"),
  Memory: (member: Member) => fullness(member, "memoryBytes"),
  Expiry: ({ cluster }: Member) => cluster.expiresAt ?? Number.POSITIVE_INFINITY,
};
export type Column = keyof typeof KEYS;

/** Nodes and capacity are counted only where they are known now, and a tenant's are its host's. */
export function totalsOf(members: Member[], isTenant: (cluster: Cluster) => boolean) {
  const awake = members.filter(({ cluster }) => cluster.state !== "paused");
  const live = awake.flatMap(({ cluster, pulse }) => (pulse && !pulse.problem ? [{ cluster, pulse }] : []));
  const owners = live.filter(({ cluster }) => !isTenant(cluster));
  const sum = (of: (pulse: Pulse) => number | undefined) =>
    owners.reduce((all, { pulse }) => all + (of(pulse) ?? 0), 0);
  return {
    awake: awake.length,
    paused: members.length - awake.length,
    healthy: live.filter(({ pulse }) => pulse.health === "healthy").length,
    silent: awake.length - live.length,
    nodes: sum((pulse) => pulse.counts.total),
    unwell: sum((pulse) => unwellOf(pulse.counts)),
    cpuMillis: sum((pulse) => pulse.capacity?.allocatable.cpuMillis),
    memoryBytes: sum((pulse) => pulse.capacity?.allocatable.memoryBytes),
  };
}
