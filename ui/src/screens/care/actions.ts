// What can be done to a cluster as a whole, for its menu and for the palette.

import type { Ability, Cluster } from "$lib/api/generated";
import { can } from "$lib/backends";
import { Backup, Certificate, Change, type Icon, Rebuild, Retry, Unlock } from "$lib/icons";
import { backendOf } from "$lib/state/world.svelte";
import { editCluster } from "../editor/session.svelte";
import { backUp, refresh, renew, rotate, unlock } from "./begin.svelte";

/** `sentence` is followed by the cluster's name. */
type Action = { needs: Ability; name: string; sentence: string; icon: Icon; begin: (cluster: string) => unknown };

const ACTIONS: Action[] = [
  { needs: "edit", name: "Edit cluster", sentence: "Add machines to", icon: Change, begin: editCluster },
  { needs: "backups", name: "Back up now…", sentence: "Back up", icon: Backup, begin: backUp },
  {
    needs: "certificates",
    name: "Renew certificates…",
    sentence: "Renew the certificates of",
    icon: Certificate,
    begin: renew,
  },
  { needs: "rotate", name: "Rotate machines…", sentence: "Rotate the machines of", icon: Rebuild, begin: rotate },
  { needs: "refresh", name: "Refresh the profile…", sentence: "Refresh the profile of", icon: Retry, begin: refresh },
  { needs: "unlock", name: "Unlock the state…", sentence: "Unlock the state of", icon: Unlock, begin: unlock },
];

/** Those that its backend can do. */
export function actionsFor(cluster: Cluster) {
  const offered = ACTIONS.filter(({ needs }) => can(backendOf(cluster), needs));
  return offered.map(({ name, sentence, icon, begin }) => ({
    name,
    sentence: `${sentence} ${cluster.name}`,
    icon,
    run: () => begin(cluster.name),
  }));
}
