<!-- @component A task's plan and command, and the button that starts it. With no `task`, a choice is still open. -->
<script lang="ts">
import type { Snippet } from "svelte";
import { call } from "$lib/api/client";
import type { Task } from "$lib/api/generated";
import PlanDialog from "$lib/components/PlanDialog.svelte";
import { follow, type Work } from "$lib/operations";
import { commandOf } from "./command";

type Props = {
  name: string;
  task: Task | undefined;
  title: string;
  text: string;
  /** What planning is busy with. */
  looking?: string;
  action: { name: string; danger?: boolean; disabled?: boolean };
  close: () => void;
  /** The user stays where they are, instead of being taken to the operation. */
  stay?: boolean;
  /** Hears the operation's id. Null: there was nothing to do. */
  started?: (id: number | null) => void;
  children?: Snippet;
};
let { name, task, close, looking = "Looking at the machines", stay, started, ...dialog }: Props = $props();

const workOf = (request: { name: string; task: Task }): Work => ({
  request,
  plan: () => call("plan_task", request),
  start: (approved) => call("start_task", { ...request, approved }),
  command: commandOf(request.name, request.task),
});

function onStarted(id: number | null) {
  if (!stay) follow(id);
  started?.(id);
  close();
}
</script>

<PlanDialog {...dialog} {close} work={task && workOf({ name, task })} {looking} started={onStarted} />
