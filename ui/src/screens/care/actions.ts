// What can be done to a cluster as a whole, for its menu and for the palette.

import type { Ability, Cluster } from "$lib/api/generated";
import { can, isMachineless } from "$lib/backends";
import {
  Backup,
  Certificate,
  Change,
  Hibernate,
  type Icon,
  Nested,
  Rebuild,
  Retry,
  Share,
  Unlock,
  Wake,
} from "$lib/icons";
import { backendOf } from "$lib/state/world.svelte";
import { createInside, editCluster } from "../editor/session.svelte";
import { backUp, pause, refresh, renew, rotate, share, unlock, wake } from "./begin.svelte";

/** `sentence` is followed by the cluster's name. */
type Action = {
  needs?: Ability;
  when?: (cluster: Cluster) => boolean;
  name: string;
  sentence: string;
  icon: Icon;
  begin: (cluster: string) => unknown;
};

const hasMachines = (cluster: Cluster) => !isMachineless(backendOf(cluster));
const isAwake = ({ state }: Cluster) => state !== "paused";
/** A pause that stopped half way is undone by waking too. */
const mayBeAsleep = ({ operation }: Cluster) => operation?.kind === "pause" && operation.state !== "running";

const ACTIONS: Action[] = [
  {
    needs: "edit",
    when: hasMachines,
    name: "Edit cluster",
    sentence: "Add machines to",
    icon: Change,
    begin: editCluster,
  },
  {
    needs: "edit",
    when: (cluster) => !hasMachines(cluster),
    name: "Edit cluster",
    sentence: "Edit",
    icon: Change,
    begin: editCluster,
  },
  {
    when: hasMachines,
    name: "New cluster inside…",
    sentence: "Create a cluster inside",
    icon: Nested,
    begin: createInside,
  },
  { needs: "pause", when: isAwake, name: "Pause…", sentence: "Pause", icon: Hibernate, begin: pause },
  { needs: "pause", when: mayBeAsleep, name: "Wake…", sentence: "Wake", icon: Wake, begin: wake },
  { needs: "share", when: isAwake, name: "Share…", sentence: "Share", icon: Share, begin: share },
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

/** Those that its backend can do, in the state that it is in. */
export function actionsFor(cluster: Cluster) {
  const offered = ACTIONS.filter(
    ({ needs, when }) => (!needs || can(backendOf(cluster), needs)) && (!when || when(cluster)),
  );
  return offered.map(({ name, sentence, icon, begin }) => ({
    name,
    sentence: `${sentence} ${cluster.name}`,
    icon,
    run: () => begin(cluster.name),
  }));
}
