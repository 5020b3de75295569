<!-- @component The servers' environment. A secret variable's value goes into a Secret, and is never shown again. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import { Add, Close } from "$lib/icons";
import type { Variable } from "./draft";

/** `kept` names the secret ones that the cluster has. */
let { variables = $bindable(), kept }: { variables: Variable[]; kept: string[] } = $props();
</script>

{#each variables as variable, index (variable)}
  <div class="row">
    <input
      class="input mono"
      aria-label="Name of variable {index + 1}"
      placeholder="MM_LOGSETTINGS_CONSOLELEVEL"
      spellcheck="false"
      bind:value={() => variable.name, (name) => (variable.name = name.trim())}
    >
    <input
      class="input mono"
      aria-label="Value of variable {index + 1}"
      type={variable.secret ? "password" : "text"}
      placeholder={variable.secret && kept.includes(variable.name) ? "As it is" : "Value"}
      spellcheck="false"
      autocomplete="off"
      bind:value={variable.value}
    >
    <label class="row"><input type="checkbox" bind:checked={variable.secret}>Secret</label>
    <Button kind="quiet" icon={Close} label="Remove variable {index + 1}" onclick={() => variables.splice(index, 1)} />
  </div>
{/each}
<div>
  <Button compact icon={Add} onclick={() => variables.push({ name: "", value: "", secret: false })}
    >Add a variable</Button
  >
</div>

<style>
label {
  flex: none;
  gap: 6px;
}
</style>
