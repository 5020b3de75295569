// How each state looks: always an icon, a word and a colour.

import type {
  BackendInfo,
  Cluster,
  ClusterState,
  Health,
  NodeStatus,
  Operation,
  OperationKind,
  OperationState,
  Pulse,
  StepState,
} from "./api/generated";
import { isManaged, isNested } from "./backends";
import * as icons from "./icons";

export type Tone = "good" | "warn" | "bad" | "busy" | "plain";
export type Look = { word: string; tone: Tone; icon: icons.Icon };

export const busy = (word: string): Look => ({ word, tone: "busy", icon: icons.Spinner });
export const good = (word: string): Look => ({ word, tone: "good", icon: icons.Done });
export const warn = (word: string): Look => ({ word, tone: "warn", icon: icons.Warning });
export const bad = (word: string): Look => ({ word, tone: "bad", icon: icons.Failed });

export const OPERATION: Record<OperationState, Look> = {
  running: busy("Running"),
  succeeded: good("Succeeded"),
  failed: bad("Failed"),
  cancelled: { word: "Cancelled", tone: "plain", icon: icons.Stopped },
  interrupted: { word: "Interrupted", tone: "warn", icon: icons.Interrupted },
};

export const STEP: Record<StepState, Look> = {
  pending: { word: "Not started", tone: "plain", icon: icons.Pending },
  running: busy("Running"),
  done: good("Done"),
  failed: bad("Failed"),
  stopped: { word: "Stopped", tone: "warn", icon: icons.Stopped },
};

export const CLUSTER: Record<ClusterState, Look> = {
  creating: busy("Creating"),
  updating: busy("Updating"),
  deleting: busy("Deleting"),
  ready: good("Ready"),
  failed: OPERATION.failed,
  cancelled: OPERATION.cancelled,
  interrupted: OPERATION.interrupted,
  paused: { word: "Paused", tone: "plain", icon: icons.Hibernate },
};

export const HEALTH: Record<Health, Look> = {
  healthy: good("Healthy"),
  degraded: warn("Degraded"),
  unreachable: { word: "Unreachable", tone: "bad", icon: icons.Unreachable },
  unauthorised: { word: "Unauthorised", tone: "warn", icon: icons.Lock },
  absent: { word: "No API yet", tone: "plain", icon: icons.Pending },
};

export const NODE: Record<NodeStatus, Look> = {
  ready: good("Ready"),
  pressure: warn("Under pressure"),
  "not-ready": bad("Not ready"),
  unknown: { word: "Not reporting", tone: "bad", icon: icons.Unknown },
};

export const CORDONED: Look = { word: "Cordoned", tone: "plain", icon: icons.Cordon };
/** The higher, the worse. */
export const SEVERITY: Record<NodeStatus, number> = { ready: 0, pressure: 1, "not-ready": 2, unknown: 3 };

export function backendIcon(backend: BackendInfo): icons.Icon {
  if (isNested(backend)) return icons.Nested;
  return isManaged(backend) ? icons.Managed : icons.Backend;
}

export function healthLook(pulse: Pulse | undefined): Look {
  if (!pulse) return { ...busy("Connecting"), tone: "plain" };
  const asked = pulse.problem?.question?.kind;
  if (!asked) return HEALTH[pulse.health];
  return asked === "plugin-path" ? warn("Plugin missing") : { word: "Locked", tone: "warn", icon: icons.Lock };
}

/** Unfinished work comes first; a finished cluster is as well as its API says. */
export function clusterLook(cluster: Cluster, pulse: Pulse | undefined): Look {
  return cluster.state === "ready" ? healthLook(pulse) : CLUSTER[cluster.state];
}

/** While a cluster is built, taken down, paused or woken, an API that does not answer is no news. */
export function isMeantToBeDown({ state, operation }: Cluster): boolean {
  if (state === "updating") return operation?.kind === "pause" || operation?.kind === "wake";
  return state === "creating" || state === "deleting" || state === "paused";
}

export function operationLook(operation: Operation): Look {
  return operation.state === "running" && operation.cancelRequested ? busy("Cancelling") : OPERATION[operation.state];
}

/** Each is followed by the cluster's name. */
export const VERBS: Record<OperationKind, { doing: string; done: string }> = {
  create: { doing: "Create", done: "Created" },
  update: { doing: "Update", done: "Updated" },
  delete: { doing: "Delete", done: "Deleted" },
  adopt: { doing: "Adopt", done: "Adopted" },
  renew: { doing: "Renew the certificates of", done: "Renewed the certificates of" },
  rotate: { doing: "Rebuild machines of", done: "Rebuilt machines of" },
  backup: { doing: "Back up", done: "Backed up" },
  restore: { doing: "Restore", done: "Restored" },
  drain: { doing: "Drain nodes of", done: "Drained nodes of" },
  repair: { doing: "Repair a machine of", done: "Repaired a machine of" },
  installation: { doing: "Run an installation's task on", done: "Ran an installation's task on" },
  refresh: { doing: "Refresh the profile of", done: "Refreshed the profile of" },
  unlock: { doing: "Unlock the state of", done: "Unlocked the state of" },
  pause: { doing: "Pause", done: "Paused" },
  wake: { doing: "Wake", done: "Woke" },
};

export function operationTitle({ kind, cluster }: Pick<Operation, "kind" | "cluster">): string {
  return `${VERBS[kind].doing} ${cluster}`;
}
