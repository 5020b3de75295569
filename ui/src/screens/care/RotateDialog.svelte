<!-- @component Which pools to rebuild and how many workers at once, above the plan for that. -->
<script lang="ts">
import type { Profile } from "$lib/api/generated";
import { isDelegated, isManaged, takes } from "$lib/backends";
import NumberField from "$lib/components/NumberField.svelte";
import { count } from "$lib/format";
import { backendOf } from "$lib/state/world.svelte";
import { isOnCloud, mostOf, sizeOf } from "../editor/draft";
import TaskDialog from "./TaskDialog.svelte";

let { profile, pool: first, close }: { profile: Profile; pool?: string; close: () => void } = $props();

const backend = $derived(backendOf(profile));
const pools = $derived(profile.pools.filter((pool) => mostOf(pool) > 0));
let chosen = $derived(first ? [first] : pools.map(({ name }) => name));
let batch = $state<number>();

const only = $derived(chosen.length === pools.length ? [] : chosen);
const text = $derived.by(() => {
  if (isDelegated(backend))
    return "New machines take the place of the old, which are drained and deleted with their disks.";
  return pools.some(isOnCloud)
    ? "In turn, each is drained. A cloud machine is deleted with its disk, and a new one takes its place; one of your own is reset and joined again."
    : "In turn, each is drained, reset and joined again. What pods keep in emptyDir volumes is lost.";
});
</script>

<TaskDialog
  name={profile.name}
  {close}
  task={chosen.length > 0 ? { kind: "rotate", only, batch: batch ?? null } : undefined}
  title="Rotate the machines of {profile.name}?"
  {text}
  action={{ name: "Rotate machines", danger: true }}
>
  <div class="fields">
    <fieldset>
      <legend class="small muted">Pools</legend>
      {#each pools as pool (pool.name)}
        {const name = $derived(pool.name)}
        <label class="row">
          <input type="checkbox" aria-label={name} value={name} bind:group={chosen}>
          <span class="clip">{name}</span><span class="small muted figures">{count(sizeOf(pool), "machine")}</span>
        </label>
      {/each}
    </fieldset>
    {#if takes(backend, "upgrade")}
      <NumberField
        label="Workers at once"
        hint={isManaged(backend) ? undefined : "Control planes always go one at a time."}
        least={1}
        usual={profile.upgrade?.batch ?? 1}
        value={batch}
        set={(value) => (batch = value)}
      />
    {/if}
  </div>
  {#if chosen.length === 0}
    <p class="muted">Choose at least one pool.</p>
  {/if}
</TaskDialog>

<style>
fieldset {
  min-width: 0;
  padding: 0;
  border: 0;
}
legend {
  padding: 0 0 4px;
  font-weight: 520;
}
label {
  height: 24px;
}
</style>
