<!-- @component The task that has been begun, if any. It lives in the frame, so that the palette can open it anywhere. -->
<script lang="ts">
import { close, opened } from "./begin.svelte";
import RotateDialog from "./RotateDialog.svelte";
import TaskDialog from "./TaskDialog.svelte";
</script>

<!-- A keyed list of one: a dialog that is closing keeps its own cluster while its last calls finish. -->
{#each [opened() ?? []].flat() as dialog (dialog)}
  {const name = dialog.name}
  {#if dialog.kind === "renew"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "renew" }}
      title="Renew the certificates of {name}?"
      text="It is done over SSH, so it works even when they have expired. The authorities stay as they are, and workloads run on."
      action={{ name: "Renew certificates" }}
    />
  {:else if dialog.kind === "refresh"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "refresh" }}
      title="Refresh the profile of {name}"
      text="Records the release and the pools as they are now, where something else has changed them. Nothing in the cluster is changed."
      looking="Looking at the cluster"
      action={{ name: "Refresh profile" }}
    />
  {:else if dialog.kind === "unlock"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "unlock" }}
      title="Unlock the state of {name}?"
      text="Make sure that the lock's holder has stopped. If it still runs, two programs could write the state at once and damage it."
      looking="Looking for a lock"
      action={{ name: "Unlock state", danger: true }}
    />
  {:else if dialog.kind === "backup"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "backup", to: dialog.to }}
      title="Back up {name}"
      text="One encrypted file with etcd and the cluster's keys. What is stored in volumes is not in it."
      action={{ name: "Back up" }}
    />
  {:else if dialog.kind === "rebuild"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "rotate", only: [dialog.node], batch: null }}
      title="Rebuild {dialog.node}?"
      text="It is drained, reset and joined again. What its pods keep in emptyDir volumes is lost."
      action={{ name: "Rebuild node", danger: true }}
    />
  {:else if dialog.kind === "rotate"}
    <RotateDialog profile={dialog.profile} pool={dialog.pool} {close} />
  {/if}
{/each}
