<!-- @component Sets the backup schedule. It only begins an edit of the profile, which ends in a plan. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Problem, Profile } from "$lib/api/generated";
import Modal from "$lib/components/Modal.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { problemsAt } from "../editor/draft";
import { editCluster } from "../editor/session.svelte";
import ScheduleFields from "./ScheduleFields.svelte";
import { USUAL } from "./schedule";

let { profile, close }: { profile: Profile; close: () => void } = $props();

let backups = $state.raw(untrack(() => profile.backups ?? { schedule: USUAL.schedule }));
let problems = $state.raw<Problem[]>([]);

async function review() {
  const found = await attempt("Could not check the schedule", () =>
    call("profile_problems", { profile: { ...profile, backups } }),
  );
  if (!found) return;
  problems = problemsAt(found, "backups");
  if (problems.length === 0) await editCluster(profile.name, (draft) => (draft.backups = backups), "review");
}
</script>

<Modal
  title="Schedule backups"
  text="Each control plane writes encrypted backups by itself, with Slipway closed. You will see the plan first."
  {close}
  action={{ name: "Continue", run: review }}
>
  <ScheduleFields bind:backups {problems} />
</Modal>
