// Reading the errors that calls throw.

import type { Problem, Question } from "./generated";

export function asProblem(error: unknown): Problem {
  if (typeof error === "object" && error !== null && "code" in error && "problems" in error) return error as Problem;
  const cause = error instanceof Error ? error.message : String(error);
  return { code: "internal", subject: null, cause, remedy: null, transient: false, question: null, problems: [] };
}

/** The separate problems that one sums up, or itself alone. */
export function parts(problem: Problem): Problem[] {
  return problem.problems.length > 0 ? problem.problems : [problem];
}

export type Asking = Problem & { question: Question };

/** One problem for each distinct question: many machines may want the same passphrase. */
export function questionsOf(problems: Problem[]): Asking[] {
  const asking = problems.flatMap(parts).filter((part): part is Asking => part.question !== null);
  return [...new Map(asking.map((part) => [JSON.stringify(part.question), part])).values()];
}

/** Problems that differ only in their subject, told once. */
export function foldProblems(problems: Problem[]): { problem: Problem; subjects: string[] }[] {
  const folded = new Map<string, { problem: Problem; subjects: string[] }>();
  for (const problem of problems.flatMap(parts)) {
    const key = JSON.stringify([problem.cause, problem.remedy]);
    const entry = folded.get(key) ?? { problem, subjects: [] };
    if (problem.subject && !entry.subjects.includes(problem.subject)) entry.subjects.push(problem.subject);
    folded.set(key, entry);
  }
  return [...folded.values()];
}

/** The line of a profile that a problem points at. */
export function lineOf(problem: Problem): number | undefined {
  const line = problem.subject?.match(/\bline (\d+)/)?.[1];
  return line === undefined ? undefined : Number(line);
}
