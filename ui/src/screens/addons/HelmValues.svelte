<!-- @component A chart's values as YAML, and those of them that come from saved passwords. -->
<script lang="ts">
import Button from "$lib/components/Button.svelte";
import TextField from "$lib/components/TextField.svelte";
import YamlEditor from "$lib/components/YamlEditor.svelte";
import { Add, Close } from "$lib/icons";
import PasswordField from "../accounts/PasswordField.svelte";
import { type AddonForm, readValues } from "./form.svelte";

let { form, hint }: { form: AddonForm; hint: string } = $props();

const lacking = (cause: string, isLacking: unknown) =>
  form.submitted && isLacking ? { cause, remedy: null } : undefined;
</script>

<div class="small">
  <h3>Helm values</h3>
  <p class="faint">{hint} They are saved in the profile, so give a password as a secret value.</p>
</div>
{#if form.valuesText !== undefined}
  <YamlEditor compact label="Helm values" check={readValues} bind:text={form.valuesText} />
{/if}
{#each form.secrets as row, index (row)}
  <div class="secret">
    <TextField
      label="Secret value's path"
      mono
      placeholder="auth.password"
      problem={lacking("Give its path.", row.password && !row.path.trim())}
      bind:value={row.path}
    />
    <PasswordField
      label="Saved password"
      suggested="{form.addon.name} {row.path}"
      problem={lacking("Choose one.", row.path.trim() && !row.password)}
      value={row.password}
      set={(password) => (row.password = password)}
    />
    <Button kind="quiet" icon={Close} label="Remove this secret value" onclick={() => form.secrets.splice(index, 1)} />
  </div>
{/each}
<div><Button compact icon={Add} onclick={() => form.secrets.push({ path: "" })}>Add a secret value</Button></div>

<style>
.secret {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
  align-items: start;
  gap: 8px;
}
.secret > :global(button) {
  margin-top: 23px;
}
</style>
