// Running what the user asked for: questions are put and the call is made again; failures are shown.

import type { Problem } from "../api/generated";
import { asProblem, questionsOf } from "../api/problems";
import { changed } from "./live.svelte";
import { prompt } from "./prompts.svelte";
import { secrets } from "./world.svelte";

/** Puts the questions that these problems carry. False if there are none, or the user declines one. */
export async function ask(problems: Problem[]): Promise<boolean> {
  const all = questionsOf(problems);
  const hostKeys = all.filter(({ question }) => question.kind === "host-key");
  const rounds = [hostKeys, ...all.filter((one) => !hostKeys.includes(one)).map((one) => [one])];
  for (const asking of rounds.filter((round) => round.length > 0)) {
    if (!(await prompt({ kind: "question", asking }))) return false;
  }
  if (all.length === 0) return false;
  if (all.some(({ question }) => question.kind === "vault")) await secrets.refresh();
  return true;
}

async function asking<T>(work: () => Promise<T>, stillWanted = () => true): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!stillWanted() || !(await ask([asProblem(error)]))) throw error;
    }
  }
}

/** For an action with no form of its own: a failure appears in a dialog under `failureTitle`. */
export async function attempt<T>(failureTitle: string, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await asking(work);
  } catch (error) {
    const problem = asProblem(error);
    const declined = problem.question !== null;
    if (!declined) void prompt({ kind: "failure", title: failureTitle, problem });
    return undefined;
  } finally {
    changed();
  }
}

/** For an action whose progress and failure show in place. */
export class Task {
  busy = $state(false);
  problem = $state.raw<Problem>();
  #latest = 0;

  /** `done` hears the result, unless the work failed or a newer run has taken its place. */
  async run<T>(work: () => Promise<T>, done?: (result: T) => void) {
    const turn = ++this.#latest;
    this.busy = true;
    this.problem = undefined;
    try {
      const result = await asking(work, () => turn === this.#latest);
      if (turn === this.#latest) done?.(result);
    } catch (error) {
      if (turn === this.#latest) this.problem = asProblem(error);
    }
    if (turn === this.#latest) this.busy = false;
    changed();
  }

  /** Nobody is waiting for the result any more. */
  abandon() {
    this.#latest++;
  }
}
