<!-- @component Rows of a tenant's settings: how it sits in its host, sharing it, and pausing it. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Prose from "$lib/components/Prose.svelte";
import Setting from "$lib/components/Setting.svelte";
import { Hibernate, Share, Wake } from "$lib/icons";
import { live } from "$lib/state/live.svelte";
import { pause, share, wake } from "../care/begin.svelte";
import { ACCESS, SYNCER } from "./words";

let { cluster }: { cluster: Cluster } = $props();

const tenancy = live(() => call("tenancy", { name: cluster.name }));
const paused = $derived(cluster.state === "paused");
const disabled = $derived(cluster.operation?.state === "running");
</script>

<Setting name="Share it" text="Gives someone a kubeconfig of their own, with nothing of the host's.">
  <Button icon={Share} disabled={paused} onclick={() => share(cluster.name)}>Share…</Button>
</Setting>
<Setting name={paused ? "Wake it" : "Pause it"} text="A paused cluster runs nothing, and keeps its data.">
  {#if paused}
    <Button icon={Wake} onclick={() => wake(cluster.name)}>Wake…</Button>
  {:else}
    <Button icon={Hibernate} {disabled} onclick={() => pause(cluster.name)}>Pause…</Button>
  {/if}
</Setting>
{#if tenancy.problem}
  <div class="padded"><Failure problem={tenancy.problem} retry={tenancy.refresh} /></div>
{:else if tenancy.value}
  {const { rootNamespace, podsNamespace, access, syncer, storage } = $derived(tenancy.value)}
  <dl class="padded facts">
    <dt>Control plane's namespace</dt>
    <dd class="mono">{rootNamespace}</dd>
    <dt>Pods' namespace</dt>
    <dd class="mono">{podsNamespace}</dd>
    <dt>Reached by</dt>
    <dd>{ACCESS[access]}</dd>
    <dt>Syncer</dt>
    <dd>{SYNCER[syncer]}</dd>
    <dt>etcd's data</dt>
    <dd><Prose text={storage} /></dd>
  </dl>
{/if}
