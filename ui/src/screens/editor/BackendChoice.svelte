<!-- @component What builds the cluster, where there is a choice, and the cluster that hosts it, where it needs one. -->
<script lang="ts">
import type { BackendKind } from "$lib/api/generated";
import { isNested, isSpecial } from "$lib/backends";
import BackendHeading from "$lib/components/BackendHeading.svelte";
import Button from "$lib/components/Button.svelte";
import Notice from "$lib/components/Notice.svelte";
import Segments from "$lib/components/Segments.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import { Warning } from "$lib/icons";
import { accounts, backendOf, backends, clusters, pulses } from "$lib/state/world.svelte";
import { clusterLook } from "$lib/status";
import { openImport } from "../import/opening.svelte";
import type { Session } from "./session.svelte";
import { sitesOf } from "./sites";
import { backendsFor, switchBackend } from "./switching";

let { session }: { session: Session } = $props();

const { profile, backend } = $derived(session);
const account = $derived(accounts.value?.find(({ name }) => name === sitesOf(profile)[0]?.account));
const choices = $derived(session.exists ? [] : backendsFor(profile, backends.value ?? [], account?.provider));
const hosts = $derived(clusters.value?.filter(({ name }) => name !== profile.name) ?? []);
const hostsTask = $derived(
  isNested(backend)
    ? "The control plane and the pods run on its nodes."
    : `Slipway installs there what ${backend.title} needs.`,
);

const choose = (kind: string) => switchBackend(profile, backendOf({ backend: kind as BackendKind }), account?.name);
</script>

{#if choices.length > 1 || isSpecial(backend)}
  <section class="card padded stack" aria-label="Backend">
    <BackendHeading {backend}>
      {#if choices.length > 1}
        <Segments
          label="Built by"
          options={Object.fromEntries(choices.map(({ kind, title }) => [kind, title]))}
          bind:value={(): string => backend.kind, choose}
        />
      {/if}
    </BackendHeading>
    {#if backend.host && (hosts.length > 0 || profile.host)}
      <SelectField
        label={backend.host}
        hint="{hostsTask} It must stay for as long as this cluster does."
        disabled={session.exists}
        problem={profile.host ? session.problemAt("host") : undefined}
        value={profile.host}
        options={hosts.map((host) => ({
          value: host.name,
          name: `${host.name} · ${clusterLook(host, pulses.get(host.id)).word}`,
        }))}
        set={(host) => (profile.host = host)}
      />
    {:else if backend.host}
      <Notice tone="warn" icon={Warning} title="This needs a {backend.host.toLowerCase()}">
        <p>Import or create one first. {isNested(backend) ? "" : "This draft will be here under New cluster."}</p>
        {#snippet actions()}
          <Button compact onclick={openImport}>Import a kubeconfig…</Button>
        {/snippet}
      </Notice>
    {/if}
  </section>
{/if}
