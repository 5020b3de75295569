<!-- @component The profile's `ack`: the account, region and network of a serverless cluster. -->
<script lang="ts">
import type { AckSettings } from "$lib/api/generated";
import CheckField from "$lib/components/CheckField.svelte";
import Failure from "$lib/components/Failure.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { ask } from "$lib/state/tasks.svelte";
import { accountsOf, providerTitle } from "$lib/state/world.svelte";
import { patched, toggled } from "./draft";
import { lastRegion, type Session } from "./session.svelte";
import { regionOption } from "./sites";

let { session }: { session: Session } = $props();

const { profile, offers, backend, problemAt } = $derived(session);
const provider = $derived(backend.provider ?? "");
const settings: AckSettings = $derived(profile.ack ?? { account: "", region: "" });
const regions = $derived(offers.regions(settings.account));
const catalogue = $derived(offers.catalogue(settings));
const problem = $derived(regions.problem ?? catalogue.problem);
const disabled = $derived(session.exists);

const subnetsOf = (vpc?: string) => catalogue.value?.networks.find(({ id }) => id === vpc)?.subnets ?? [];
/** One that the profile names and the VPC lacks stays in view, so that it can be cleared. */
const vswitches = $derived([
  ...new Set([...subnetsOf(settings.vpc).map(({ id }) => id), ...(settings.vswitches ?? [])]),
]);

function set(change: Partial<AckSettings>) {
  profile.ack = { account: "", region: "", ...patched(settings, change) };
}

/** Zones, networks and clusters' ids mean nothing in another region. */
function move(account: string, region = "") {
  if (region) lastRegion(account).value = region;
  set({ account, region, zone: undefined, vpc: undefined, vswitches: undefined, adopt: undefined });
}

function setVpc(vpc: string | undefined) {
  const [first] = subnetsOf(vpc);
  set({ vpc, vswitches: first && [first.id], zone: undefined });
}

function describe(vswitch: string): string {
  const subnet = subnetsOf(settings.vpc).find(({ id }) => id === vswitch);
  return [subnet?.name || vswitch, subnet?.zone, subnet?.range].filter(Boolean).join(" · ");
}

async function retry() {
  if (problem) await ask([problem]);
  offers.retry();
}
</script>

<section class="card padded stack" aria-label="Account and network">
  <div>
    <h2>{providerTitle(provider)}</h2>
    <p class="small muted">None of these can be changed later.</p>
  </div>
  <div class="pairs">
    <SelectField
      label="Account"
      {disabled}
      value={settings.account}
      options={accountsOf(provider).map(({ name }) => ({ value: name, name }))}
      set={(account) => account && move(account)}
    />
    <SelectField
      label="Region"
      disabled={disabled || !regions.value}
      value={settings.region}
      options={regions.value?.map(regionOption) ?? []}
      set={(region) => move(settings.account, region)}
    />
    {#if !settings.adopt || settings.vpc || settings.zone}
      <SelectField
        label="VPC"
        none="A new one"
        disabled={disabled || !catalogue.value}
        value={settings.vpc}
        options={catalogue.value?.networks.map(({ id, name }) => ({
          value: id,
          name: name ? `${name} · ${id}` : id,
        })) ?? []}
        hint={settings.vpc && "Slipway never deletes it."}
        problem={problemAt("ack.vpc")}
        set={setVpc}
      />
      {#if !settings.vpc || settings.zone}
        <SelectField
          label="Zone"
          none="The region's first"
          disabled={disabled || !catalogue.value}
          value={settings.zone}
          options={catalogue.value?.zones.map((zone) => ({ value: zone, name: zone })) ?? []}
          problem={problemAt("ack.zone")}
          set={(zone) => set({ zone })}
        />
      {/if}
    {/if}
  </div>
  <Failure title="{settings.account} could not be read" {problem} {retry} />
  {#if vswitches.length > 0}
    <h3>vSwitches</h3>
    {#each vswitches as vswitch (vswitch)}
      <CheckField
        label={describe(vswitch)}
        {disabled}
        bind:checked={
          () => settings.vswitches?.includes(vswitch) ?? false,
          (on) => set({ vswitches: toggled(settings.vswitches, vswitch, on) })
        }
      />
    {/each}
  {/if}
  <Failure problem={session.problems.find(({ subject }) => subject === "ack") ?? problemAt("ack.vswitches")} />
  <h3>Access</h3>
  <CheckField
    label="Keep the API private"
    hint="It gets no public address, so this computer must be able to reach the VPC."
    {disabled}
    problem={problemAt("ack.privateEndpoint")}
    bind:checked={() => settings.privateEndpoint ?? false, (on) => set({ privateEndpoint: on || undefined })}
  />
  <TextField
    label="Cluster to adopt"
    mono
    placeholder="None: make a new one"
    hint="The id of one that exists. It becomes Slipway's, so deleting it here deletes it for good."
    {disabled}
    value={settings.adopt ?? ""}
    problem={problemAt("ack.adopt")}
    onchange={({ currentTarget }) => set({ adopt: currentTarget.value.trim() })}
  />
</section>
