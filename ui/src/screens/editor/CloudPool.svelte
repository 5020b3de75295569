<!-- @component One pool of cloud machines: how many, of what size, and behind a fold their image, disk and zone. -->
<script lang="ts">
import type { Pool, Role } from "$lib/api/generated";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Field from "$lib/components/Field.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Segments from "$lib/components/Segments.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { count } from "$lib/format";
import { Add, ChevronDown, ChevronRight, Close, Minus, Warning } from "$lib/icons";
import { problemsAt, sizeOf } from "./draft";
import ImageField from "./ImageField.svelte";
import PoolScaling from "./PoolScaling.svelte";
import SizePicker from "./SizePicker.svelte";
import type { Session } from "./session.svelte";
import { fateOf, removePools, resizePool } from "./sites";
import { objectionTo } from "./sizes";

let { session, pool }: { session: Session; pool: Pool } = $props();

const ROLES: Record<Role, string> = { "control-plane": "Control planes", worker: "Workers", etcd: "etcd members" };
const USUAL_DISK_GIB = 50;
const MOST_MACHINES = 5000;

const { offers } = $derived(session);
const catalogue = $derived(offers.catalogue(pool).value);
const size = $derived(offers.size(pool));
const former = $derived(session.formerOf(pool));
const fate = $derived(former && fateOf(former, pool));
const machines = $derived(sizeOf(pool));
const odd = $derived(Object.fromEntries([1, 3, 5, machines].map((amount) => [`${amount}`, `${amount}`])));
const foldsImage = $derived(session.takes("pools.image") && !session.needsImages);
let more = $state(false);

// What is still being suggested is not missing, and the field for an image says itself that it needs one.
const problems = $derived(
  problemsAt(pool.size ? session.problems : [], session.pathOf(pool)).filter(
    ({ subject }) => pool.image || subject !== session.pathOf(pool, "image"),
  ),
);
const pace = $derived(can(session.backend, "replace-node") ? ", one at a time" : "");
const sizeProblem = $derived.by(() => {
  if (!catalogue || !pool.size || pool.size === former?.size) return undefined;
  const objection = size ? objectionTo(size, pool) : `Not sold in ${pool.region}`;
  return objection ? { cause: `${objection}.`, remedy: "Choose another size." } : undefined;
});

function setCount(amount: number) {
  if (Number.isFinite(amount)) resizePool(pool, Math.min(MOST_MACHINES, Math.max(0, Math.round(amount))));
}

function typeCount(input: HTMLInputElement) {
  setCount(input.valueAsNumber);
  input.value = `${machines}`;
}
</script>

<article class="stack" aria-label="Pool {pool.name}">
  <div class="pool">
    <Field label={ROLES[pool.role]}>
      {#snippet children(control)}
        {#if pool.role === "worker"}
          <div class="row stepper">
            <Button
              icon={Minus}
              label="Fewer in {pool.name}"
              disabled={!machines}
              onclick={() => setCount(machines - 1)}
            />
            <input
              class="input figures"
              {...control}
              type="number"
              aria-label="Machines in {pool.name}"
              value={machines}
              onchange={({ currentTarget }) => typeCount(currentTarget)}
            >
            <Button icon={Add} label="More in {pool.name}" onclick={() => setCount(machines + 1)} />
          </div>
        {:else}
          <div class="odd">
            <Segments
              label="Machines in {pool.name}"
              options={odd}
              bind:value={() => `${machines}`, (amount) => setCount(Number(amount))}
            />
          </div>
        {/if}
      {/snippet}
    </Field>
    <Field
      label="Size of {pool.name}"
      problem={sizeProblem}
      hint={size?.architecture === "arm64" && pool.role === "worker" ? "Arm: workloads need arm64 images." : undefined}
    >
      {#snippet children(control)}
        <SizePicker {pool} {offers} {control} />
      {/snippet}
    </Field>
    <div class="row tools">
      <Button
        kind="quiet"
        icon={more ? ChevronDown : ChevronRight}
        aria-label="More settings of {pool.name}"
        aria-expanded={more}
        onclick={() => (more = !more)}
        >More</Button
      >
      <Button
        kind="quiet"
        icon={Close}
        label="Remove {pool.name}"
        onclick={() => removePools(session.profile, [pool])}
      />
    </div>
  </div>
  {#if session.needsImages}
    <ImageField {session} {pool} needed />
  {/if}
  {#if pool.role === "worker" && session.takes("pools.max")}
    <PoolScaling {session} {pool} />
  {/if}
  {#if more}
    <div class={["settings", { fewer: !foldsImage }]}>
      <TextField
        label="Pool name"
        disabled={former !== undefined}
        value={pool.name}
        onchange={({ currentTarget }) => (pool.name = currentTarget.value.trim())}
      />
      {#if foldsImage}
        <ImageField {session} {pool} />
      {/if}
      {#if size?.diskGib}
        <TextField label="Disk in GiB" disabled value="{size.diskGib}, with the size" />
      {:else}
        <NumberField label="Disk in GiB" usual={USUAL_DISK_GIB} value={pool.disk} set={(disk) => (pool.disk = disk)} />
      {/if}
      <SelectField
        label="Zone"
        none={catalogue?.zones.length === 0 ? "None here" : "Spread out"}
        disabled={catalogue?.zones.length === 0 && !pool.zone}
        value={pool.zone}
        options={catalogue?.zones.map((zone) => ({ value: zone, name: zone })) ?? []}
        set={(zone) => (pool.zone = zone)}
      />
    </div>
  {/if}
  {#if problems.length > 0}
    <div class="small remark" data-tone="bad"><ProblemList {problems} showSubjects={false} /></div>
  {/if}
  {#if fate?.deleted || fate?.replaced}
    <p class="row small remark" data-tone="warn">
      <Warning class="toned" />
      {fate.deleted ? `Applying drains and deletes ${count(fate.deleted, "machine")}.` : ""}
      {fate.replaced ? `Applying replaces ${count(fate.replaced, "machine")}${pace}.` : ""}
    </p>
  {/if}
</article>

<style>
article {
  gap: 10px;
  padding: 12px 16px 14px;
}
.pool {
  display: grid;
  grid-template-columns: 132px minmax(0, 1fr) auto;
  align-items: start;
  gap: 12px;
}
.settings {
  display: grid;
  grid-template-columns: 132px minmax(0, 3fr) minmax(0, 2fr) minmax(0, 2fr);
  align-items: start;
  gap: 12px;
}
.fewer {
  grid-template-columns: 132px minmax(0, 1fr) minmax(0, 1fr);
}
.stepper {
  gap: 4px;
}
.stepper input {
  text-align: center;
}
.stepper input::-webkit-inner-spin-button {
  display: none;
}
.stepper :global(.button) {
  width: 30px;
  height: 30px;
}
.odd :global(.segments) {
  display: flex;
}
.odd :global(.segment) {
  flex: 1;
  height: 26px;
  padding: 0;
}
.tools {
  gap: 0;
  margin: 22px -6px 0 0;
}
.tools > :global(:first-child) {
  padding: 0 8px 0 4px;
}
.remark {
  padding: 5px 10px;
  border-radius: var(--radius);
  background: var(--tint);
}
</style>
