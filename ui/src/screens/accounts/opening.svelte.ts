// Opens the dialogs of cloud accounts from whichever screen. `AccountDialogs` draws them.

import { call } from "$lib/api/client";
import type { Account, AccountUse, BackendInfo } from "$lib/api/generated";
import { commandLine } from "$lib/format";
import { confirm, note } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { accountsOf } from "$lib/state/world.svelte";

/** What the user wanted an account for. It hears the account's name. */
export type Use = (account: string) => void;

type Opened = { use?: Use } & (
  | { kind: "add"; provider?: string }
  | { kind: "pick"; provider: string; use: Use }
  | { kind: "clusters"; name: string; backend: BackendInfo }
  | { kind: "replace" | "check" | "search"; account: Account }
);

let current = $state.raw<Opened>();

export const opened = () => current;

function show(dialog: Opened | undefined) {
  current = dialog;
}

export const close = () => show(undefined);
export const addAccount = (wanted: { provider?: string; use?: Use } = {}) => show({ kind: "add", ...wanted });
export const checkAccount = (account: Account, use?: Use) => show({ kind: "check", account, use });
export const replaceAccount = (account: Account, use?: Use) => show({ kind: "replace", account, use });
export const searchAccount = (account: Account) => show({ kind: "search", account });

/** Asks only what it must: which of several, or for a first one. */
export function withAccountOf(provider: string, use: Use) {
  const [first, second] = accountsOf(provider);
  if (!first) addAccount({ provider, use });
  else if (second) show({ kind: "pick", provider, use });
  else use(first.name);
}

export const listClusters = (name: string, backend: BackendInfo) => show({ kind: "clusters", name, backend });

export function importFromService(backend: BackendInfo) {
  if (backend.provider) withAccountOf(backend.provider, (name) => listClusters(name, backend));
}

export async function removeAccount({ name, clusters, profiles }: AccountUse) {
  const items = profiles.map((profile) => `The profile ${profile}`);
  const text = `Slipway's copy of the credentials is erased for good. Nothing changes at the provider.${items.length > 0 ? " These name it:" : ""}`;
  const command = commandLine("slipway", "account", "remove", name);
  // While a cluster uses it the call is refused, and says why: there is nothing to confirm.
  if (clusters.length > 0 || (await confirm({ title: `Remove ${name}?`, text, items, command, action: "Remove" }))) {
    if (await attempt(`Could not remove ${name}`, () => call("remove_account", { name }))) note(`Removed ${name}.`);
  }
}
