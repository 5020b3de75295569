// Reads a backend's description. Screens go by what it says, and not by the backend's name.

import type { Ability, BackendInfo, BackendKind } from "./api/generated";

/** That of a profile that names none. */
export const USUAL_BACKEND: BackendKind = "kubeadm";

export const takes = (backend: BackendInfo, key: string) => backend.keys.includes(key);
export const can = (backend: BackendInfo, ability: Ability) => backend.cannot.every((each) => each.ability !== ability);

/** Something other than Slipway makes the machines, all in one region of one account. */
export const isDelegated = (backend: BackendInfo) => backend.provider !== null;
/** The cloud runs the control plane. */
export const isManaged = (backend: BackendInfo) => isDelegated(backend) && !backend.roles.includes("control-plane");
/** Its clusters have no machines of their own, and so no pools. */
export const isMachineless = (backend: BackendInfo) => backend.creates && backend.roles.length === 0;
/** Its clusters are tenants: they run inside their host, on its nodes. */
export const isNested = (backend: BackendInfo) => isMachineless(backend) && backend.host !== null;
/** It is not the usual one, so the window says which it is. */
export const isSpecial = (backend: BackendInfo) => isDelegated(backend) || isMachineless(backend);
/** Its kubeconfigs hold no secret, and get their tokens from the cloud account. */
export const signsInByAccount = (backend: BackendInfo) => backend.lists;

/** Stands in for one that this release lacks, which a draft's YAML may still name. */
export function unknownBackend(kind: BackendKind): BackendInfo {
  const lists = { roles: [], plugins: [], keys: [], cannot: [] };
  return {
    kind,
    title: kind,
    summary: "",
    preview: null,
    creates: false,
    lists: false,
    provider: null,
    host: null,
    ...lists,
  };
}

/** The release to offer a cluster that runs `version`, from a list with the newest first. */
export function upgradeFor(backend: BackendInfo, releases: string[], version: string): string | undefined {
  // A managed service names no patch, so only the parts that both name are compared.
  const isNewer = (release: string) => {
    const [theirs, ours] = [release.split("."), version.split(".")];
    const at = ours.findIndex((part, index) => part !== theirs[index]);
    return at !== -1 && Number.parseInt(theirs[at] ?? "", 10) > Number.parseInt(ours[at] ?? "", 10);
  };
  // Only the upgrade over SSH goes through the minors between.
  return releases.filter(isNewer).at(isSpecial(backend) ? -1 : 0);
}
