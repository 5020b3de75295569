<!-- @component Runs a program in a copy of the server's pod. -->
<script lang="ts">
import Modal from "$lib/components/Modal.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { wordsOf } from "./draft";
import WorkDialog from "./WorkDialog.svelte";

let { cluster, name, close }: { cluster: string; name: string; close: () => void } = $props();

const USUAL_MINUTES = 30;
const TEXT = "It runs in a copy of the server's pod, with the same settings. Its output goes to the operation's log.";
let line = $state("");
let minutes = $state<number>();
let reviewing = $state(false);
const command = $derived(wordsOf(line));
</script>

{#if reviewing && command}
  <WorkDialog
    {cluster}
    {name}
    task={{ kind: "job", command, minutes: minutes ?? USUAL_MINUTES }}
    title="Run this Job on {name}?"
    text={TEXT}
    action={{ name: "Run" }}
    back={() => (reviewing = false)}
    {close}
  />
{:else}
  <Modal
    title="Run a Job on {name}"
    text={TEXT}
    {close}
    action={{ name: "Continue", run: () => (reviewing = true), disabled: !command?.length }}
  >
    <TextField
      label="Program and arguments"
      mono
      placeholder="mattermost version"
      hint="Anyone who may read the cluster's Jobs can read this, so put no secret in it."
      problem={command ? undefined : { cause: "A quote is not closed.", remedy: null }}
      bind:value={line}
    />
    <NumberField
      label="Minutes that it may take"
      least={1}
      usual={USUAL_MINUTES}
      value={minutes}
      set={(value) => (minutes = value)}
    />
  </Modal>
{/if}
