// The installation whose details are open, by cluster. It outlasts the tab, so that an operation leads back to it.

import { SvelteMap } from "svelte/reactivity";

export type Chosen = { name: string; part: "overview" | "backups" };

export const chosen = new SvelteMap<string, Chosen>();
