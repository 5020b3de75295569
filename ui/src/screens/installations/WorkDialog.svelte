<!-- @component The plan and the command for something that is asked of an installation. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import { call } from "$lib/api/client";
import type { InstallationSettings, InstallationTask } from "$lib/api/generated";
import PlanDialog from "$lib/components/PlanDialog.svelte";
import type { Work } from "$lib/operations";
import { note } from "$lib/state/prompts.svelte";
import { go } from "$lib/state/router.svelte";
import { chosen } from "./chosen";
import { commandOf } from "./command";

type Props = Pick<ComponentProps<typeof PlanDialog>, "title" | "text" | "action" | "close" | "children"> & {
  cluster: string;
  name: string;
  task: InstallationTask | undefined;
  /** The settings that the command's flags start from. */
  before?: InstallationSettings;
  /** Returns to the form that led here. */
  back?: () => void;
};
let { cluster, name, task, before, back, close, ...dialog }: Props = $props();

function workOf(task: InstallationTask): Work {
  const request = { name: cluster, installation: name, task };
  return {
    request,
    plan: () => call("plan_installation", request),
    start: (approved) => call("start_installation", { ...request, approved }),
    command: commandOf(cluster, name, task, before),
  };
}

function started(id: number | null) {
  const kind = task?.kind;
  if (kind === "delete") chosen.delete(cluster);
  else chosen.set(cluster, { name, part: kind === "backup" ? "backups" : "overview" });
  if (id === null) note("There was nothing left to do.");
  else go({ screen: "operation", id, awaited: true, tab: "installations", stays: kind === "job" });
  close();
}
</script>

<PlanDialog
  {...dialog}
  work={task && workOf(task)}
  looking="Looking at the cluster"
  dismiss={back && "Back"}
  close={back ?? close}
  {started}
/>
