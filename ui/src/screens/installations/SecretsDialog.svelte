<!-- @component Replaces an installation's secrets, or only restarts its pods so that they read them again. -->
<script lang="ts">
import { untrack } from "svelte";
import type { Installation } from "$lib/api/generated";
import Modal from "$lib/components/Modal.svelte";
import TextField from "$lib/components/TextField.svelte";
import { draftOf, requestOf, type SecretKey, secretsInUse } from "./draft";
import { Faults } from "./faults.svelte";
import SecretField from "./SecretField.svelte";
import WorkDialog from "./WorkDialog.svelte";

let { cluster, installation, close }: { cluster: string; installation: Installation; close: () => void } = $props();

const { name, settings } = untrack(() => installation);
const keys = Object.entries(secretsInUse(settings)).flatMap(([key, inUse]) => (inUse ? (key as SecretKey) : []));
const faults = new Faults();
let draft = $state(draftOf(settings));
let reviewing = $state(false);
</script>

{#if reviewing}
  <WorkDialog
    {cluster}
    {name}
    task={{ kind: "refresh-secrets", secrets: requestOf(draft).secrets }}
    title="Refresh the secrets of {name}?"
    text="Its pods are restarted, so that they read them again."
    action={{ name: "Refresh secrets" }}
    back={() => (reviewing = false)}
    {close}
  />
{:else}
  <Modal
    wide
    title="Refresh the secrets of {name}"
    text="Give those that have changed. What you leave blank stays as it is."
    {close}
    action={{ name: "Continue", run: () => (reviewing = true) }}
  >
    {#each keys as key (key)}
      <SecretField {key} {faults} kept bind:secrets={draft.secrets} />
    {/each}
    {#each draft.variables.filter(({ secret }) => secret) as variable (variable.name)}
      <TextField label={variable.name} type="password" mono placeholder="As it is" bind:value={variable.value} />
    {/each}
  </Modal>
{/if}
