// What is read from a cluster's API, and changes there without the data folder knowing.

import { untrack } from "svelte";
import type { Cluster } from "../api/generated";
import { Live } from "./live.svelte";
import { pulses } from "./world.svelte";

const PAUSE = 10_000;

/** Within a component: read now, after each pause, and whenever the cluster's health or its work changes. */
export function watched<T>(cluster: () => Cluster, read: () => Promise<T>): Live<T> {
  let latest: Promise<T>;
  // An answer that has been overtaken gives way to the newer one.
  const value = new Live(async () => {
    latest = read();
    await latest.catch(() => {});
    return latest;
  });
  const standing = $derived.by(() => {
    const { id, operation } = cluster();
    return JSON.stringify([id, operation?.id, operation?.state, pulses.get(id)?.problem?.code]);
  });
  $effect(() => {
    void standing;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let wanted = true;
    async function poll() {
      await value.refresh();
      if (wanted) timer = setTimeout(poll, PAUSE);
    }
    void untrack(poll);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  });
  return value;
}
