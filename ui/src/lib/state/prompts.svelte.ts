// Things said to the user from anywhere: questions, confirmations, failures and passing notes. `Prompts` draws them.

import type { Problem } from "../api/generated";
import type { Asking } from "../api/problems";

export type Confirmation = {
  title: string;
  text: string;
  /** What will be lost or left. */
  items?: string[];
  /** What does the same from a terminal. */
  command?: string;
  action: string;
  dismiss?: string;
};

type Request =
  | { kind: "question"; asking: Asking[] }
  | { kind: "confirmation"; confirmation: Confirmation }
  | { kind: "failure"; title: string; problem: Problem };

export type Prompt = Request & { settle: (agreed: boolean) => void };

class Prompts {
  /** Shown one at a time, oldest first. */
  queue = $state.raw<Prompt[]>([]);
  note = $state<string>();
}

export const prompts = new Prompts();

export function prompt(request: Request): Promise<boolean> {
  return new Promise((resolve) => {
    const entry: Prompt = {
      ...request,
      settle(agreed) {
        prompts.queue = prompts.queue.filter((other) => other !== entry);
        resolve(agreed);
      },
    };
    prompts.queue = [...prompts.queue, entry];
  });
}

export const confirm = (confirmation: Confirmation) => prompt({ kind: "confirmation", confirmation });

let noteTimer: ReturnType<typeof setTimeout> | undefined;

/** For small things that went well. Failures and long work never go here. */
export function note(text: string) {
  prompts.note = text;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(
    () => {
      prompts.note = undefined;
    },
    3000 + text.length * 40,
  );
}
