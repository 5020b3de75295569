// The command line that does a task.

import type { Task } from "$lib/api/generated";
import { commandLine } from "$lib/format";

function flagsOf(name: string, task: Task): string[] {
  switch (task.kind) {
    case "renew":
    case "refresh":
    case "unlock":
    case "pause":
    case "wake":
      return [];
    case "rotate":
      return [...task.only.flatMap((one) => ["--only", one]), ...(task.batch ? ["--batch", `${task.batch}`] : [])];
    case "backup":
      return ["--to", task.to];
    case "restore":
      return ["--from", task.from, ...(task.profile ? ["--profile", `${name}.yaml`] : [])];
    case "drain":
      return [...task.nodes, ...(task.force ? ["--force"] : [])];
    case "repair":
      return [task.machine, task.repair];
  }
}

export const commandOf = (name: string, task: Task) => commandLine("slipway", task.kind, name, ...flagsOf(name, task));
