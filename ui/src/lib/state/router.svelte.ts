// Which screen is showing.

import type { Session } from "../../screens/editor/session.svelte";

export type ClusterTab =
  | "nodes"
  | "capacity"
  | "addons"
  | "installations"
  | "diagnosis"
  | "certificates"
  | "backups"
  | "activity"
  | "settings";

export type Route =
  | { screen: "clusters" | "accounts" | "activity" | "settings" }
  | { screen: "profiles"; name?: string }
  | { screen: "cluster"; name: string; tab?: ClusterTab }
  /** `awaited`: the user has just started it, so its success leads on even if it is over before the screen opens.
   * `tab` is where it leads. With `stays` it leads nowhere, as its log is the result. */
  | { screen: "operation"; id: number; awaited?: boolean; tab?: ClusterTab; stays?: boolean }
  /** `name`: the cluster that the user set out to restore. `from`: a backup that is chosen already. */
  | { screen: "restore"; name?: string; from?: string }
  | { screen: "editor"; session: Session };

let current = $state.raw<Route>({ screen: "clusters" });

export const route = () => current;

export function go(to: Route) {
  current = to;
}
