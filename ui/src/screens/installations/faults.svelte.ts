// What is wrong with a form's settings and secrets, and which field shows it.

import { untrack } from "svelte";
import { SvelteSet } from "svelte/reactivity";
import type { Problem } from "$lib/api/generated";
import { problemsAt } from "../editor/draft";

export class Faults {
  problems = $state.raw<Problem[]>([]);
  /** Until then, nothing is said of a field that is still blank. */
  submitted = $state(false);
  readonly #shown = new SvelteSet<string>();

  /** Within a field's component: the problem at `path`, which is then left out of `others`. */
  claim(path: () => string, isBlank: () => boolean): () => Problem | undefined {
    $effect(() => {
      const claimed = path();
      untrack(() => this.#shown.add(claimed));
      return () => this.#shown.delete(claimed);
    });
    return () => (this.submitted || !isBlank() ? problemsAt(this.problems, path())[0] : undefined);
  }

  get others(): Problem[] {
    const shown = [...this.#shown].map((path) => problemsAt(this.problems, path)[0]);
    return this.submitted ? this.problems.filter((problem) => !shown.includes(problem)) : [];
  }
}
