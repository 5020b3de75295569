import { expect, test } from "vitest";
import type { Problem } from "./generated";
import { asProblem, foldProblems, lineOf, questionsOf } from "./problems";

const problem = (cause: string, more: Partial<Problem> = {}): Problem => ({ ...asProblem(cause), ...more });

test("a question that many machines share is asked once", () => {
  const asking = (subject: string, user: string) =>
    problem("Log in.", { subject, question: { kind: "password", user } });
  const summary = problem("4 problems.", {
    problems: [asking("a", "ops"), asking("b", "ops"), asking("c", "root"), problem("Down.")],
  });
  expect(questionsOf([summary]).map(({ question }) => question)).toEqual([
    { kind: "password", user: "ops" },
    { kind: "password", user: "root" },
  ]);
});

test("the same problem on several machines is told once, naming each", () => {
  const folded = foldProblems([
    problem("Swap.", { subject: "a" }),
    problem("Disk.", { subject: "a" }),
    problem("Swap.", { subject: "b" }),
  ]);
  expect(folded.map(({ problem, subjects }) => [problem.cause, subjects])).toEqual([
    ["Swap.", ["a", "b"]],
    ["Disk.", ["a"]],
  ]);
});

test("a subject names a line only by saying so", () => {
  expect(
    ["line 7", "demo.yaml line 12", "pipeline 3", null].map((subject) => lineOf(problem("", { subject }))),
  ).toEqual([7, 12, undefined, undefined]);
});
