<!-- @component The profile's `clusterApi`: what the provider makes in OpenStack, and from where it is managed. -->
<script lang="ts">
import type { ClusterApiSettings, ServerGroupPolicy } from "$lib/api/generated";
import Failure from "$lib/components/Failure.svelte";
import ListField from "$lib/components/ListField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { patched } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const SERVER_GROUPS: Record<ServerGroupPolicy, string> = {
  "soft-anti-affinity": "Apart where possible",
  "anti-affinity": "Always apart",
  none: "Anywhere",
};

const { profile, problemAt } = $derived(session);
const settings = $derived(profile.clusterApi ?? {});
/** Settings that are left over from a new network stay in view, so that they can be cleared. */
const isNewNetwork = $derived(
  !profile.pools.some(({ network }) => network) || settings.nodeRange || settings.nameservers,
);
const set = (change: ClusterApiSettings) => (profile.clusterApi = patched(profile.clusterApi, change));
</script>

{#snippet text(label: string, key: "externalNetwork" | "nodeRange" | "sshKey", placeholder: string, hint: string)}
  <TextField
    {label}
    {placeholder}
    {hint}
    mono
    disabled={session.exists && key !== "sshKey"}
    value={settings[key] ?? ""}
    problem={problemAt(`clusterApi.${key}`)}
    onchange={({ currentTarget }) => set({ [key]: currentTarget.value.trim() })}
  />
{/snippet}

<section class="card padded stack">
  <h2>Cluster API</h2>
  <div class="pairs">
    <ListField
      label="Ranges of the management cluster"
      placeholder="Its nodes' addresses"
      hint="Always let in to the API. Behind NAT, give its public range."
      value={settings.managementRanges}
      problem={problemAt("clusterApi.managementRanges")}
      set={(managementRanges) => set({ managementRanges })}
    />
    {@render text("External network", "externalNetwork", "The account's", "The one with floating addresses.")}
    {#if isNewNetwork}
      {@render text("Machines' range", "nodeRange", "One that is free", "Of the new network.")}
      <ListField
        label="DNS servers"
        placeholder="The cloud's"
        hint="Of the new network."
        value={settings.nameservers}
        problem={problemAt("clusterApi.nameservers")}
        set={(nameservers) => set({ nameservers })}
      />
    {/if}
    {@render text("SSH key pair", "sshKey", "None", "Its name in OpenStack. Opens port 22 to the allowed ranges.")}
    <SelectField
      label="Control planes' hypervisors"
      options={Object.entries(SERVER_GROUPS).map(([value, name]) => ({ value, name }))}
      value={settings.serverGroup ?? "soft-anti-affinity"}
      problem={problemAt("clusterApi.serverGroup")}
      set={(policy) => set({ serverGroup: policy as ServerGroupPolicy })}
    />
  </div>
  <Failure problem={session.problems.find(({ subject }) => subject === "clusterApi")} />
</section>
