// What is read from a cluster's machines. That takes a login on each, so it does not follow every change.

import { untrack } from "svelte";
import type { Cluster } from "$lib/api/generated";
import { Task } from "$lib/state/tasks.svelte";

export class Reading<T> extends Task {
  /** Undefined until the first read. It is kept if a later read fails. */
  value = $state.raw<T>();
  readonly #read: () => Promise<T>;

  /** Within a component: reads now, and again whenever work on the cluster has ended. */
  constructor(cluster: () => Cluster, read: () => Promise<T>) {
    super();
    this.#read = read;
    const running = $derived(cluster().operation?.state === "running");
    let first = true;
    $effect(() => {
      if (!running || first) untrack(this.refresh);
      first = false;
    });
    $effect(() => () => this.abandon());
  }

  refresh = () =>
    void this.run(this.#read, (value) => {
      this.value = value;
    });
}
