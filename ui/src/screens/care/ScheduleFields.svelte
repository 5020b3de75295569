<!-- @component When the control planes back up, how many they keep, and where. -->
<script lang="ts">
import type { Backups, Problem } from "$lib/api/generated";
import Field from "$lib/components/Field.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { patched, problemsAt } from "../editor/draft";
import { PERIODS, USUAL } from "./schedule";

let { backups = $bindable(), problems }: { backups: Backups; problems: Problem[] } = $props();

const CALENDAR = "00/6:00";

const schedule = $derived(backups.schedule ?? USUAL.schedule);
const set = (change: Backups) => (backups = patched(backups, change) ?? {});
const problemWith = (key: keyof Backups) => problemsAt(problems, `backups.${key}`)[0];
</script>

<div class="fields">
  <Field label="How often">
    {#snippet children(control)}
      <select
        class="input"
        {...control}
        value={PERIODS.has(schedule) ? schedule : CALENDAR}
        onchange={({ currentTarget }) => set({ schedule: currentTarget.value })}
      >
        {#each PERIODS as [period, words]}
          <option value={period}>{words}</option>
        {/each}
        <option value={CALENDAR}>At times of my own</option>
      </select>
    {/snippet}
  </Field>
  <NumberField
    label="Backups to keep"
    least={1}
    usual={USUAL.keep}
    value={backups.keep}
    problem={problemWith("keep")}
    set={(keep) => set({ keep })}
  />
</div>
{#if !PERIODS.has(schedule)}
  <TextField
    label="Times"
    mono
    hint="A systemd calendar: {CALENDAR} is every six hours, and Mon 03:30 once a week."
    value={schedule}
    problem={problemWith("schedule")}
    onchange={({ currentTarget }) => set({ schedule: currentTarget.value.trim() })}
  />
{/if}
<TextField
  label="Folder on the control planes"
  mono
  placeholder={USUAL.folder}
  hint="A mounted share keeps them safe if the machines are lost."
  value={backups.folder ?? ""}
  problem={problemWith("folder")}
  onchange={({ currentTarget }) => set({ folder: currentTarget.value.trim() })}
/>
