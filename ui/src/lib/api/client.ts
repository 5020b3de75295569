// The one door to the Rust side. Whatever fails here throws a `Problem`.

import { Channel, invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type {
  Architecture,
  BundleSummary,
  Calls,
  Operation,
  PastedAddresses,
  Problem,
  Profile,
  SavedProfile,
  Streams,
} from "./generated";
import { asProblem } from "./problems";

async function command<T>(name: string, input?: Record<string, unknown>): Promise<T> {
  try {
    return await invoke<T>(name, input);
  } catch (error) {
    throw asProblem(error);
  }
}

/** What quitting would stop: operations, and the syncers of these tenants. */
export type Unfinished = { running: Operation[]; syncing: string[] };

export type BundleRequest = {
  architectures: Architecture[];
  releases: string[];
  packages: string[];
  skipImages: string[];
  computer: string | null;
};
export type BundleProgress = { item: string; done: number; total: number; bytes: number };

type Input<Name extends keyof Calls> = Record<string, never> extends Calls[Name]["input"] ? [] : [Calls[Name]["input"]];

export function call<Name extends keyof Calls>(name: Name, ...[input]: Input<Name>): Promise<Calls[Name]["output"]> {
  return command("call", { name, arguments: input ?? {} });
}

/** Returns the function that ends the subscription. */
export function subscribe<Name extends keyof Streams>(
  name: Name,
  input: Streams[Name]["input"],
  hear: (item: Streams[Name]["output"]) => void,
  fail: (problem: Problem) => void,
) {
  const channel = new Channel(hear);
  const started = command("subscribe", { name, arguments: input, channel }).catch(fail);
  return () => {
    channel.onmessage = () => {};
    void started.then(() => command("unsubscribe", { id: channel.id }));
  };
}

/** What only the window's process does. Those that open a file dialog give null if it is dismissed. */
export const desktop = {
  openingProfile: () => command<Profile | null>("opening_profile"),
  pickKeyFile: () => command<string | null>("pick_key_file"),
  pickKubeconfigs: () => command<string[] | null>("pick_kubeconfigs"),
  pickAccountFile: () => command<string | null>("pick_account_file"),
  saveSupportBundle: (name: string) => command<string | null>("save_support_bundle", { name }),
  pickBackup: () => command<string | null>("pick_backup"),
  pickBackupTarget: (suggested: string) => command<string | null>("pick_backup_target", { suggested }),
  pickBundle: () => command<string | null>("pick_bundle"),
  pickAuthority: () => command<string | null>("pick_authority"),
  pickPackages: () => command<string | null>("pick_packages"),
  saveBundle: (profile: Profile, request: BundleRequest, hear: (progress: BundleProgress) => void) =>
    command<BundleSummary | null>("save_bundle", { profile, request, progress: new Channel(hear) }),
  stopSavingBundle: () => command<void>("stop_saving_bundle"),
  openHostList: () => command<PastedAddresses | null>("open_host_list"),
  openProfile: () => command<Profile | null>("open_profile"),
  importProfile: () => command<SavedProfile | null>("import_profile"),
  importProfileReplacing: () => command<SavedProfile | null>("import_profile_replacing"),
  exportProfile: (name: string) => command<string | null>("export_profile", { name }),
  exportKubeconfig: (name: string) => command<string | null>("export_kubeconfig", { name }),
  exportIssuedKubeconfig: (name: string, grant: { user: string; days: number | null }) =>
    command<string | null>("export_issued_kubeconfig", { name, grant }),
  revealKubeconfig: (name: string) => command<string>("reveal_kubeconfig", { name }),
  close: () => command<void>("close"),
  quit: () => command<void>("quit"),
  onCloseRequested: (hear: (unfinished: Unfinished) => void) =>
    listen<Unfinished>("close-requested", (event) => hear(event.payload)),
  onOpenCluster: (hear: (name: string) => void) => listen<string>("open-cluster", (event) => hear(event.payload)),
};
