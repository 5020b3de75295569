// Values that follow the data folder, whichever process changes it.

import { untrack } from "svelte";
import type { Problem } from "../api/generated";
import { asProblem } from "../api/problems";

let revision = $state(0);

/** Makes every live value read again. */
export function changed() {
  revision = untrack(() => revision) + 1;
}

/** After a paced run, the page is left alone for this many times as long as the run took. */
const REST = 4;
const LONGEST_REST_MS = 2000;

/**
 * Within an effect: runs `work` now and after each change. Changes during a run make one more run, not one each.
 * `paced` is for work that grows with a cluster, and would otherwise leave no time to draw.
 */
export function onEachChange(work: () => Promise<void>, { paced = false } = {}) {
  let running = false;
  let again = false;
  async function run() {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      const began = performance.now();
      await work();
      const rest = Math.min(REST * (performance.now() - began), LONGEST_REST_MS);
      if (paced) await new Promise((resume) => setTimeout(resume, rest));
    }
    running = false;
  }
  $effect(() => {
    void revision;
    untrack(run);
    return () => {
      again = false;
    };
  });
}

const isAlike = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

export class Live<T> {
  /** Undefined until the first read. It is kept if a later read fails. */
  value = $state.raw<T>();
  problem = $state.raw<Problem>();
  readonly #read: () => Promise<T>;
  readonly #isSame: (before: T, now: T) => boolean;

  constructor(read: () => Promise<T>, isSame: (before: T, now: T) => boolean = isAlike) {
    this.#read = read;
    this.#isSame = isSame;
  }

  refresh = async () => {
    try {
      const value = await this.#read();
      // Most changes are someone else's, and should redraw nothing.
      if (this.value === undefined || !this.#isSame(this.value, value)) this.value = value;
      this.problem = undefined;
    } catch (error) {
      this.problem = asProblem(error);
    }
  };
}

/** A value that stays current for as long as the calling component lives. */
export function live<T>(read: () => Promise<T>): Live<T> {
  const value = new Live(read);
  onEachChange(value.refresh);
  return value;
}
