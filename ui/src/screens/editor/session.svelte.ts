// One sitting at the editor, and the ways to begin one.

import { SvelteSet } from "svelte/reactivity";
import { call, desktop } from "$lib/api/client";
import type { BackendInfo, BackendKind, BackupSummary, Pool, Problem, Profile, SavedProfile } from "$lib/api/generated";
import { isMachineless, isManaged, isSpecial, takes } from "$lib/backends";
import { count, freeName } from "$lib/format";
import { Fingerprint, Lock, Pending, Server, Unreachable } from "$lib/icons";
import { confirm } from "$lib/state/prompts.svelte";
import { remembered } from "$lib/state/remembered.svelte";
import { go } from "$lib/state/router.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { backendOf, clusterNames, clusters, nestedBackend, profiles, usualBackendIn } from "$lib/state/world.svelte";
import { bad, busy, good, type Look, warn } from "$lib/status";
import { machinesOf, problemsAt } from "./draft";
import { Offers } from "./offers.svelte";
import { Probes } from "./probes.svelte";
import { formerOf, placeOn } from "./sites";
import { switchBackend } from "./switching";

export type Stage = "where" | "machines" | "options" | "review";
/** What is to be done with the cluster that is described; `profile` only saves the description. */
export type Purpose = "create" | "update" | "adopt" | "restore" | "profile";
export type ChosenBackup = BackupSummary & { path: string };
type Source = { saved?: SavedProfile; backup?: ChosenBackup };

export const NAME_TAKEN = { cause: "A cluster has this name already.", remedy: "Choose another." };

export const lastRegion = (account: string) => remembered<string>(`region.${account}`, "");

export class Session {
  profile: Profile;
  #stage: Stage;
  /** What is wrong with the profile itself, by the path of the key. */
  problems = $state.raw<Problem[]>([]);
  /** The backends that are known to choose no image themselves. */
  readonly imageless = new SvelteSet<BackendKind>();
  /** Addresses that have been typed but not yet added. */
  pasted = $state("");
  readonly purpose: Purpose;
  /** The saved profile that is being edited. */
  readonly saved?: SavedProfile;
  /** The backup that is being restored. */
  readonly backup?: ChosenBackup;
  /** The profile of the cluster that is being changed. */
  readonly before?: Profile;
  readonly members: ReadonlySet<string>;
  readonly probes = new Probes((profile, address) => call("probe", { profile, address }));
  readonly offers = new Offers({
    regions: (account) => call("regions", { account }),
    catalogue: (account, region) => call("catalogue", { account, region }),
    prices: (account, region, sizes) => call("prices", { account, region, sizes }),
    lastRegion: (account) => lastRegion(account).value,
  });

  constructor(purpose: Purpose, profile: Profile, stage: Stage, { saved, backup }: Source = {}) {
    this.profile = $state(structuredClone(profile));
    this.#stage = $state(stage);
    this.purpose = purpose;
    this.saved = saved;
    this.backup = backup;
    this.before = purpose === "update" ? profile : undefined;
    this.members = new Set(purpose === "update" ? machinesOf(profile).map(({ address }) => address) : []);
  }

  snapshot(): Profile {
    return JSON.parse(JSON.stringify(this.profile));
  }

  get backend(): BackendInfo {
    return backendOf(this.profile);
  }

  /** A backend without machines has no stage for them, however the draft came by it. */
  get stage(): Stage {
    return this.#stage === "machines" && isMachineless(this.backend) ? "options" : this.#stage;
  }

  set stage(stage: Stage) {
    this.#stage = stage;
  }

  /** Whether the form should show this key of the profile. */
  takes = (key: string) => takes(this.backend, key);
  problemAt = (path: string): Problem | undefined => problemsAt(this.problems, path)[0];
  pathOf = (pool: Pool, key?: string) => `pools[${this.profile.pools.indexOf(pool)}]${key ? `.${key}` : ""}`;

  get needsImages(): boolean {
    return this.imageless.has(this.backend.kind);
  }

  /** The cluster has been built before, so what the profile leaves open is settled already. */
  get exists(): boolean {
    return this.purpose !== "create" && this.purpose !== "profile";
  }

  /** Applying it gives Slipway a cluster that it did not have. */
  get addsCluster(): boolean {
    return this.purpose === "create" || this.purpose === "adopt";
  }

  /** Applying this would change the cluster that has the name, which is not what the user set out to do. */
  get nameTaken(): boolean {
    return this.addsCluster && clusterNames().includes(this.profile.name);
  }

  formerOf(pool: Pool): Pool | undefined {
    return formerOf(this.before, this.profile, pool);
  }

  /** On that account, or with none on the user's own machines or inside a host. */
  async placeOn(account?: string, backend = usualBackendIn(account)) {
    const own = machinesOf(this.profile).length;
    if (own > 0 && isSpecial(backend)) {
      const title = `Drop ${count(own, "machine")} from the draft?`;
      const text = isMachineless(backend)
        ? "This kind of cluster has no machines of its own."
        : `${backend.title} makes its own machines, and cannot use yours.`;
      if (!(await confirm({ title, text, action: "Drop", dismiss: "Keep editing" }))) return;
    }
    switchBackend(this.profile, backend, account);
    if (!isMachineless(backend)) placeOn(this.profile, account, isManaged(backend));
    this.stage = "machines";
  }

  lookOf(address: string): Look {
    if (this.members.has(address)) return { word: "In the cluster", tone: "plain", icon: Server };
    if (this.probes.pending.has(address)) return busy("Checking");
    const report = this.probes.reports.get(address);
    if (!report) return { word: "Waiting", tone: "plain", icon: Pending };
    const [problem] = report.problems;
    if (!problem) return report.warnings.length > 0 ? warn("Usable") : good("Ready");
    if (problem.question?.kind === "host-key") return { word: "New host key", tone: "warn", icon: Fingerprint };
    if (problem.code === "unauthorised") return { word: "Unauthorised", tone: "bad", icon: Lock };
    if (problem.question) return { word: "Needs a secret", tone: "warn", icon: Lock };
    if (problem.code === "unreachable") return { word: "Unreachable", tone: "bad", icon: Unreachable };
    return bad(problem.code === "host-key-changed" ? "Host key changed" : "Not usable");
  }
}

/** A new cluster that the user has stepped away from, say to add a key. */
let unfinished: Session | undefined;

export function open(session: Session) {
  if (session.purpose === "create") unfinished = session;
  go({ screen: "editor", session });
}

export function finish(session: Session) {
  if (unfinished === session) unfinished = undefined;
}

const hasPlace = ({ pools, host, ack }: Profile) => Boolean(pools.length > 0 || host || ack);

function begin(stage: Stage): Session {
  const begun = unfinished && hasPlace(unfinished.profile) ? unfinished : undefined;
  const session = begun ?? new Session("create", { name: freeName("my-cluster", clusterNames()), pools: [] }, stage);
  open(session);
  return session;
}

export const newCluster = () => begin(clusters.value?.length ? "where" : "machines");
export const onMyMachines = () => begin("machines").placeOn();
export const onCloud = (account: string, backend?: BackendInfo) => begin("machines").placeOn(account, backend);
export const insideACluster = () => begin("machines").placeOn(undefined, nestedBackend());
export const createFrom = (profile: Profile) => open(new Session("create", profile, "machines"));

export function createInside(host: string) {
  const name = freeName("my-tenant", clusterNames());
  createFrom({ name, backend: nestedBackend()?.kind, host, pools: [] });
}

export const adoptCluster = () => open(new Session("adopt", { name: "", pools: [] }, "machines"));

/** Whichever profile gives the machines, the name and the release are the backup's. */
export function restoreOnto(backup: ChosenBackup, profile: Profile) {
  open(
    new Session("restore", { ...profile, name: backup.cluster, kubernetes: backup.kubernetes }, "machines", { backup }),
  );
}

export async function openProfileFile(purpose: "create" | "adopt" = "create") {
  const profile = await attempt("Could not open the profile", desktop.openProfile);
  if (profile) open(new Session(purpose, profile, "machines"));
}

/** `edit` is a first change to the draft, which the user then sees and may take further. */
export async function editCluster(name: string, edit?: (profile: Profile) => void, stage: Stage = "machines") {
  const profile = await attempt(`Could not read ${name}`, () => call("cluster_profile", { name }));
  if (!profile) return;
  const session = new Session("update", profile, stage);
  edit?.(session.profile);
  open(session);
}

export function editProfile(saved?: SavedProfile) {
  const taken = profiles.value?.map(({ profile }) => profile.name) ?? [];
  open(
    new Session("profile", saved?.profile ?? { name: freeName("my-cluster", taken), pools: [] }, "machines", { saved }),
  );
}
