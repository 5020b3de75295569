<!-- @component Where etcd runs, and the names by which the API is reached. -->
<script lang="ts">
import type { ApiSettings } from "$lib/api/generated";
import { isNested } from "$lib/backends";
import Field from "$lib/components/Field.svelte";
import TextField from "$lib/components/TextField.svelte";
import { listOf } from "$lib/format";
import { countMachines, patched, problemsAt } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const profile = $derived(session.profile);
const problemAt = (path: string) => problemsAt(session.problems, path)[0];
const setApi = (change: ApiSettings) => (profile.api = patched(profile.api, change));
const dedicated = $derived(countMachines(profile, "etcd") > 0);
</script>

<section class="card padded stack">
  <h2>Control plane</h2>
  {#if session.takes("etcd")}
    <Field
      label="etcd"
      hint="It cannot be changed later. For machines of its own, give them the role “etcd only”."
      problem={problemAt("etcd")}
    >
      {#snippet children(control)}
        <select
          class="input"
          {...control}
          disabled={session.purpose === "update"}
          value={profile.etcd ?? (dedicated ? "external" : "stacked")}
          onchange={({ currentTarget }) => (profile.etcd = currentTarget.value === "external" ? "external" : undefined)}
        >
          <option value="stacked" disabled={dedicated}>Stacked: a pod on each control plane</option>
          <option value="external">
            External: a service on {dedicated ? "machines of its own" : "each control plane"}
          </option>
        </select>
      {/snippet}
    </Field>
  {/if}
  <div class="fields">
    {#if session.takes("api.address")}
      <TextField
        label="Your balancer or DNS name"
        mono
        placeholder="None"
        hint="In front of {isNested(session.backend) ? "its node port or balancer" : "port 6443"}. Kubeconfigs name it."
        value={profile.api?.address ?? ""}
        problem={problemAt("api.address")}
        onchange={({ currentTarget }) => setApi({ address: currentTarget.value.trim() })}
      />
    {/if}
    <TextField
      label="More names for the API"
      mono
      placeholder="None"
      hint="Names and addresses for its certificates."
      value={profile.api?.names?.join(", ") ?? ""}
      problem={problemAt("api.names")}
      onchange={({ currentTarget }) => setApi({ names: listOf(currentTarget.value) })}
    />
  </div>
</section>
