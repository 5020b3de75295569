<!-- @component The control for one of the catalogue's typed options. Left blank, the option keeps its default. -->
<script lang="ts">
import { untrack } from "svelte";
import type { AddonOption, JsonValue } from "$lib/api/generated";
import CheckField from "$lib/components/CheckField.svelte";
import Field from "$lib/components/Field.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import PasswordField from "../accounts/PasswordField.svelte";
import type { AddonForm } from "./form.svelte";
import { parsed, textOf } from "./options";

let { form, option }: { form: AddonForm; option: AddonOption } = $props();

const value = $derived(form.addon.options?.[option.key]);
const usual = $derived(textOf(option.default));
const placeholder = $derived(usual || (option.example ? `Such as ${option.example}` : ""));
const hint = $derived.by(() => {
  const { required, generate, help, type, min, max } = option;
  const range = min !== null && max !== null ? `${min} to ${max}.` : "";
  return [required && !usual && !generate && "Required.", help, range, type === "list" && "One on each line."]
    .filter(Boolean)
    .join(" ");
});
const field = $derived({ label: option.label, hint, problem: form.problemWith(`options.${option.key}`) });
/** As it was typed: its value would lose a half-written number or a new line. */
let text = $state(untrack(() => textOf(value)));

const set = (next: JsonValue | undefined) => form.setOption(option.key, next);

function type(next = "") {
  text = next;
  set(parsed(option.type, next));
}
</script>

<div class={{ whole: ["boolean", "list", "secret", "text"].includes(option.type) }}>
  {#if option.type === "boolean"}
    <CheckField
      {...field}
      bind:checked={() => (value ?? option.default) === true, (on) => set(on === option.default ? undefined : on)}
    />
  {:else if option.type === "choice"}
    <SelectField
      {...field}
      value={textOf(value)}
      options={option.choices.map((name) => ({ value: name, name }))}
      none={usual ? `Default (${usual})` : option.required ? undefined : "None"}
      {set}
    />
  {:else if option.type === "secret"}
    <PasswordField
      {...field}
      value={textOf(value)}
      none={option.generate ? "Let Slipway make one up" : option.required ? "Choose a saved password" : "None"}
      suggested="{form.addon.name} {option.label}"
      {set}
    />
  {:else if option.type === "list"}
    <Field {...field}>
      {#snippet children(control)}
        <textarea
          class="input mono"
          {...control}
          {placeholder}
          rows={Math.min(8, Math.max(2, (text || placeholder).split("\n").length))}
          spellcheck="false"
          bind:value={() => text, type}
        ></textarea>
      {/snippet}
    </Field>
  {:else}
    <TextField
      {...field}
      mono
      {placeholder}
      inputmode={option.type === "text" ? undefined : "decimal"}
      bind:value={() => text, type}
    />
  {/if}
</div>

<style>
.whole {
  grid-column: 1 / -1;
}
</style>
