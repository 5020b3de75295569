import { expect, test } from "vitest";
import type { Task } from "$lib/api/generated";
import { commandOf } from "./command";

test.each<[Task, string]>([
  [{ kind: "renew" }, "slipway renew demo"],
  [{ kind: "refresh" }, "slipway refresh demo"],
  [{ kind: "unlock" }, "slipway unlock demo"],
  [{ kind: "rotate", only: [], batch: null }, "slipway rotate demo"],
  [{ kind: "rotate", only: ["a", "b"], batch: 2 }, "slipway rotate demo --only a --only b --batch 2"],
  [{ kind: "backup", to: "/my files/a.backup" }, "slipway backup demo --to '/my files/a.backup'"],
  [{ kind: "restore", from: "/a", profile: null }, "slipway restore demo --from /a"],
  [
    { kind: "restore", from: "/a", profile: { name: "demo", pools: [] } },
    "slipway restore demo --from /a --profile demo.yaml",
  ],
  [{ kind: "drain", nodes: ["a", "b"], force: false }, "slipway drain demo a b"],
  [{ kind: "drain", nodes: ["a"], force: true }, "slipway drain demo a --force"],
  [{ kind: "repair", machine: "a", repair: "restart-kubelet" }, "slipway repair demo a restart-kubelet"],
])("%j has its command", (task, command) => {
  expect(commandOf("demo", task)).toBe(command);
});
