// Importing a cluster that a managed service has listed.

import type { ListedCluster } from "$lib/api/generated";
import { commandLine, freeName } from "$lib/format";

type Listed = Pick<ListedCluster, "name" | "region">;

/** Leaves room for a number within a name's 63 characters. */
const LONGEST_STEM = 58;

/** A service allows capitals and underscores, and the same name in each region. */
export function suggestName({ name }: Listed, taken: string[]): string {
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, LONGEST_STEM)
    .replace(/^-|-$/g, "");
  return freeName(stem || "cluster", taken);
}

export function commandOf(account: string, listed: Listed | undefined, name: string, region?: string): string {
  const words = listed
    ? ["import", account, listed.name, "--region", listed.region, ...(name === listed.name ? [] : ["--name", name])]
    : ["list", account, ...(region ? ["--region", region] : [])];
  return commandLine("slipway", "cloud-cluster", ...words);
}
