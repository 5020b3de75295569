<!-- @component What restoring would do and lose, and the cluster's name typed to agree. -->
<script lang="ts">
import type { Profile } from "$lib/api/generated";
import TextField from "$lib/components/TextField.svelte";
import { moment } from "$lib/format";
import type { ChosenBackup } from "../editor/session.svelte";
import TaskDialog from "./TaskDialog.svelte";

let { backup, profile, close }: { backup: ChosenBackup; profile: Profile | null; close: () => void } = $props();

const name = $derived(backup.cluster);
let typed = $state("");
</script>

<TaskDialog
  {name}
  {close}
  task={{ kind: "restore", from: backup.path, profile }}
  title="Restore {name}?"
  text="The cluster goes back to {moment(backup.takenAt)}. All that changed in it since then is lost for good."
  action={{ name: "Restore cluster", danger: true, disabled: typed.trim() !== name }}
>
  <TextField label="Type {name} to confirm" bind:value={typed} />
</TaskDialog>
