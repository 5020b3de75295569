<!-- @component Picks a saved password, or saves a new one. The form learns only its name. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import { call } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import { Add } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import AddPassword from "./AddPassword.svelte";

/** `suggested` names a new one. */
type Props = Omit<ComponentProps<typeof SelectField>, "options"> & { suggested: string };
let { suggested, ...field }: Props = $props();

const credentials = live(() => call("credentials"));
const passwords = $derived(credentials.value?.filter(({ kind }) => kind === "password") ?? []);
let adding = $state(false);
</script>

<div class="password">
  <SelectField {...field} options={passwords.map(({ name }) => ({ value: name, name }))} />
  <Button icon={Add} aria-label="Save a new one: {field.label}" onclick={() => (adding = true)}>New…</Button>
</div>

{#if adding}
  <AddPassword
    label={field.label}
    {suggested}
    taken={credentials.value?.map(({ name }) => name) ?? []}
    added={field.set}
    close={() => (adding = false)}
  />
{/if}

<style>
.password {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: start;
  gap: 8px;
}
.password > :global(button) {
  margin-top: 22px;
}
</style>
