// How a tenant's settings and its place in the host are put to the user.

import type { SyncerPlace, Tenancy, TenantAccess } from "$lib/api/generated";

export const ACCESS: Record<TenantAccess, string> = {
  "node-port": "A node port",
  "load-balancer": "A load balancer",
  "port-forward": "A port-forward through the host's API",
};

export const SYNCER: Record<SyncerPlace, string> = { host: "In the host", app: "In Slipway, while it is open" };

/** What someone who relies on the tenant would otherwise take for granted. */
export function cautionsOf({ policiesEnforced, syncer }: Pick<Tenancy, "policiesEnforced" | "syncer">): string[] {
  return [
    policiesEnforced === false && "Tenants can reach each other: the host's network enforces no policies.",
    policiesEnforced === null &&
      "Tenants can reach each other unless the host's network enforces policies, which Slipway cannot tell.",
    syncer === "app" && "Pods sync only while Slipway is open, and their logs and exec do not work.",
  ].filter((caution) => caution !== false);
}
