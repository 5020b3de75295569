<!-- @component How to reach the cluster, its profile, and the two ways to be rid of it. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import { can, isDelegated, isNested, isSpecial, takes } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Code from "$lib/components/Code.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Setting from "$lib/components/Setting.svelte";
import { commandLine } from "$lib/format";
import { Change, Export, Merge, Reveal } from "$lib/icons";
import { Live, live } from "$lib/state/live.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { backendOf } from "$lib/state/world.svelte";
import { editCluster } from "../editor/session.svelte";
import SourcesCard from "../sources/SourcesCard.svelte";
import BackendCard from "./BackendCard.svelte";
import { forget } from "./forget";
import { exportKubeconfig, mergeKubeconfig } from "./kubeconfig";

type Props = { cluster: Cluster; reveal: () => void; remove: () => void };
let { cluster, reveal, remove }: Props = $props();

const name = $derived(cluster.name);
const backend = $derived(backendOf(cluster));
const tunnel = $derived(
  isNested(backend) ? { name: "Port-forward", way: "its host's API" } : { name: "SSH tunnel", way: "SSH" },
);
const doomed = $derived.by(() => {
  if (isNested(backend)) return "in the host";
  return isDelegated(backend) ? "on the cloud" : "on a cloud, and resets your own machines";
});

const written = live(async () => {
  if (!can(backend, "edit")) return null;
  const profile = await call("cluster_profile", { name });
  return { profile, text: await call("profile_text", { profile }) };
});
const tunnels = live(() => call("tunnels"));
const about = live(() => call("about"));
// Once only: it dials the cluster.
const access = new Live(() => call("access", { name }));
void access.refresh();

const tunnelOpen = $derived(tunnels.value?.includes(name) ?? false);
let tunnelServer = $state<string>();

const toggleTunnel = () =>
  attempt("Could not change the tunnel", async () => {
    if (tunnelOpen) await call("close_tunnel", { name });
    else tunnelServer = (await call("open_tunnel", { name })).server;
  });
</script>

<!-- All at once, so that no button moves from under the pointer as its neighbours arrive. -->
{#if (written.value !== undefined || written.problem) && (about.value || about.problem)}
  <div class="content">
    <div class="stack narrow">
      <section class="card divided">
        <div class="padded stack">
          <h2>Access</h2>
          <Failure problem={access.problem} retry={access.refresh} />
          <dl class="facts">
            <dt>API server</dt>
            <dd class="row">
              <code>{access.value?.server ?? "…"}</code>
              {#if access.value}
                <span class="tag">{access.value.throughTunnel ? "Through the tunnel" : "Direct"}</span>
              {/if}
            </dd>
            <dt>Context</dt>
            <dd class="mono">{access.value?.context ?? "…"}</dd>
          </dl>
          <Command command={commandLine("slipway", "kubeconfig", name, "--merge")} />
        </div>
        <Setting
          name="Kubeconfig"
          text="Merging adds its context to {about.value?.kubeconfigPath ??
            "your kubeconfig"}, and keeps a copy of the old file."
        >
          <div class="row">
            <Button icon={Merge} onclick={() => mergeKubeconfig(name)}>Merge</Button>
            <Button icon={Export} onclick={() => exportKubeconfig(name)}>Export…</Button>
            <Button icon={Reveal} onclick={reveal}>Show…</Button>
          </div>
        </Setting>
        {#if can(backend, "tunnel")}
          <Setting
            name={tunnel.name}
            text={tunnelOpen
              ? `Open${tunnelServer ? ` at ${tunnelServer}` : ""} until Slipway quits.`
              : `Holds a stable local port, for an API that this computer reaches only through ${tunnel.way}.`}
          >
            <button
              type="button"
              class="switch"
              role="switch"
              aria-label={tunnel.name}
              aria-checked={tunnelOpen}
              onclick={toggleTunnel}
            ></button>
          </Setting>
        {/if}
      </section>

      {#if isSpecial(backend)}
        <BackendCard {cluster} {backend} />
      {/if}

      {#if written.value && takes(backend, "sources")}
        <SourcesCard profile={written.value.profile} />
      {/if}

      {#if can(backend, "edit")}
        <section class="card padded stack">
          <div class="row">
            <h2 class="grow">Profile</h2>
            <Button compact icon={Change} onclick={() => editCluster(name)}>Edit</Button>
          </div>
          <Failure problem={written.problem} />
          {#if written.value}
            <Code text={written.value.text} label="the profile" />
          {/if}
        </section>
      {/if}

      <section class="card divided">
        <Setting name="Forget this cluster" text="It keeps running, but Slipway no longer knows it."
          ><Button kind="risky" onclick={() => forget(name, !backend.creates)}>Forget…</Button></Setting
        >
        {#if can(backend, "destroy")}
          <Setting name="Delete this cluster" text="Deletes what Slipway made {doomed}. Every workload is lost."
            ><Button kind="risky" onclick={remove}>Delete…</Button></Setting
          >
        {/if}
      </section>
    </div>
  </div>
{/if}

<style>
dd {
  min-height: 20px;
}
.facts {
  align-items: center;
}
</style>
