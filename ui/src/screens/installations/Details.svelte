<!-- @component One installation beside the list, and all that can be asked of it. -->
<script lang="ts">
import { Tabs } from "bits-ui";
import type { Cluster, Installation, Pulse } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Menu from "$lib/components/Menu.svelte";
import Status from "$lib/components/Status.svelte";
import { Change, Close, Hibernate, Key, Resume, Terminal, Trash, Wake } from "$lib/icons";
import Backups from "./Backups.svelte";
import { type Chosen, chosen } from "./chosen";
import type { Asked } from "./Dialogs.svelte";
import Overview from "./Overview.svelte";
import { lookOf } from "./words";

type Props = {
  cluster: Cluster;
  pulse: Pulse | undefined;
  installation: Installation;
  /** Other work has the cluster. */
  disabled: boolean;
  ask: (asked: Asked) => void;
  close: () => void;
};
let { cluster, pulse, installation, disabled, ask, close }: Props = $props();

const name = $derived(installation.name);
const part = $derived(chosen.get(cluster.name)?.part ?? "overview");
</script>

<aside aria-label="Details of {name}" class={{ stale: pulse?.problem }}>
  <header class="row">
    <h2 class="clip" title={name}>{name}</h2>
    <span class="row grow small fades"><Status look={lookOf(installation)} /></span>
    <Button kind="quiet" icon={Close} label="Close the details" onclick={close} />
  </header>
  <div class="row actions">
    <Button compact icon={Change} {disabled} onclick={() => ask({ kind: "edit", installation })}>Edit…</Button>
    {#if installation.hibernating}
      <Button compact icon={Wake} {disabled} onclick={() => ask({ kind: "wake", installation })}>Wake…</Button>
    {:else}
      <Button compact icon={Hibernate} {disabled} onclick={() => ask({ kind: "hibernate", installation })}
        >Hibernate…</Button
      >
      <Button compact icon={Terminal} onclick={() => ask({ kind: "mmctl", installation })}>mmctl…</Button>
    {/if}
    <Menu
      label="More for {name}"
      items={[
        { name: "Refresh secrets…", icon: Key, run: () => ask({ kind: "secrets", installation }) },
        { name: "Run a Job…", icon: Resume, run: () => ask({ kind: "job", installation }) },
        { name: "Delete…", icon: Trash, risky: true, run: () => ask({ kind: "delete", name }) },
      ]}
    />
  </div>
  <Tabs.Root
    style="display: contents"
    bind:value={() => part, (next) => chosen.set(cluster.name, { name, part: next as Chosen["part"] })}
  >
    <Tabs.List class="tabs" aria-label="About the installation">
      <Tabs.Trigger class="tab" value="overview">Overview</Tabs.Trigger>
      <Tabs.Trigger class="tab" value="backups">Database backups</Tabs.Trigger>
    </Tabs.List>
    <Tabs.Content value={part} tabindex={-1} style="overflow-y: auto">
      <div class="stack body fades">
        {#if part === "overview"}
          <Overview cluster={cluster.name} {installation} {disabled} mend={() => ask({ kind: "mend", installation })} />
        {:else}
          <Backups {cluster} {pulse} {installation} {disabled} {ask} />
        {/if}
      </div>
    </Tabs.Content>
  </Tabs.Root>
</aside>

<style>
aside {
  --gutter: 16px;
  display: flex;
  flex: none;
  flex-direction: column;
  width: min(440px, 52%);
  border-left: 1px solid var(--border);
  background: var(--surface);
}
header {
  gap: 10px;
  padding: 10px 10px 6px var(--gutter);
}
.actions {
  gap: 6px;
  padding: 3px var(--gutter) 4px;
}
.body {
  padding: 12px var(--gutter) 16px;
}
</style>
