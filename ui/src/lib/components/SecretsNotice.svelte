<!-- @component Says so when secrets cannot be kept or read, and offers the vault. -->
<script lang="ts">
import { onMount } from "svelte";
import { asProblem } from "../api/problems";
import { Lock } from "../icons";
import { ask } from "../state/tasks.svelte";
import { secrets } from "../state/world.svelte";
import Button from "./Button.svelte";
import Notice from "./Notice.svelte";

onMount(() => void secrets.refresh());

const openVault = (create: boolean) =>
  ask([{ ...asProblem("The vault is closed."), code: "needs-answer", question: { kind: "vault", create } }]);
</script>

{#if secrets.value?.state === "unavailable"}
  <Notice tone="warn" icon={Lock} title="This computer has no keyring">
    <p>
      Slipway never keeps a secret as plain text. Start a keyring and open Slipway again, or use a vault behind a
      passphrase.
    </p>
    <p class="small muted">{secrets.value.cause}</p>
    {#snippet actions()}
      <Button compact onclick={() => openVault(true)}>Create a vault</Button>
    {/snippet}
  </Notice>
{:else if secrets.value?.state === "vault-closed"}
  <Notice tone="warn" icon={Lock} title="The vault is locked">
    <p>Saved keys, passwords and cluster credentials cannot be used until it is unlocked.</p>
    {#snippet actions()}
      <Button compact onclick={() => openVault(false)}>Unlock</Button>
    {/snippet}
  </Notice>
{/if}
