// Values that follow the data folder, whichever process changes it.

import { untrack } from "svelte";
import type { Problem } from "../api/generated";
import { asProblem } from "../api/problems";

let revision = $state(0);

/** Makes every live value read again. */
export function changed() {
  revision = untrack(() => revision) + 1;
}

/** Within an effect: runs `work` now and after each change. Changes during a run make one more run, not one each. */
export function onEachChange(work: () => Promise<void>) {
  let running = false;
  let again = false;
  async function run() {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work();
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

export class Live<T> {
  /** Undefined until the first read. It is kept if a later read fails. */
  value = $state.raw<T>();
  problem = $state.raw<Problem>();
  readonly #read: () => Promise<T>;

  constructor(read: () => Promise<T>) {
    this.#read = read;
  }

  refresh = async () => {
    try {
      const value = await this.#read();
      // Most changes are someone else's, and should redraw nothing.
      if (JSON.stringify(value) !== JSON.stringify(this.value)) this.value = value;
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
