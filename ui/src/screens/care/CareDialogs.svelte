<!-- @component The task that has been begun, if any. It lives in the frame, so that the palette can open it anywhere. -->
<script lang="ts">
import { backendOf, clusters } from "$lib/state/world.svelte";
import ShareDialog from "../tenants/ShareDialog.svelte";
import { close, opened } from "./begin.svelte";
import RotateDialog from "./RotateDialog.svelte";
import { renewalOf } from "./renewal";
import TaskDialog from "./TaskDialog.svelte";
</script>

<!-- A keyed list of one: a dialog that is closing keeps its own cluster while its last calls finish. -->
{#each [opened() ?? []].flat() as dialog (dialog)}
  {const name = dialog.name}
  {const cluster = $derived(clusters.value?.find((each) => each.name === name))}
  {#if dialog.kind === "renew"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "renew" }}
      title="Renew the certificates of {name}?"
      text="It is done {renewalOf(
        backendOf(cluster ?? {}),
      )}, so it works even when they have expired. The authorities stay as they are, and workloads run on."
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
  {:else if dialog.kind === "pause"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "pause" }}
      title="Pause {name}?"
      text="Its pods and its API stop. Its objects and volume claims are kept, but not what pods hold in memory or in emptyDir volumes."
      looking="Looking at the host"
      action={{ name: "Pause cluster", danger: true }}
    />
  {:else if dialog.kind === "wake"}
    <TaskDialog
      {name}
      {close}
      task={{ kind: "wake" }}
      title="Wake {name}"
      text="Its control plane starts with the data that it had, and then its pods."
      looking="Looking at the host"
      action={{ name: "Wake cluster" }}
    />
  {:else if dialog.kind === "share"}
    <ShareDialog {name} {close} />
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
