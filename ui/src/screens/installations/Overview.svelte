<!-- @component How an installation stands, where it has drifted, and its settings. -->
<script lang="ts">
import type { Installation } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Notice from "$lib/components/Notice.svelte";
import Prose from "$lib/components/Prose.svelte";
import When from "$lib/components/When.svelte";
import { Warning } from "$lib/icons";
import { showCommand } from "./command";
import { addressOf, DATABASES, FILE_STORES, lookOf } from "./words";

type Props = { cluster: string; installation: Installation; disabled: boolean; mend: () => void };
let { cluster, installation, disabled, mend }: Props = $props();

const { name, namespace, settings, state, reason, drift, runningVersion } = $derived(installation);
const { database, fileStore } = $derived(settings);
const look = $derived(lookOf(installation));
const facts = $derived({
  Domain: settings.domain,
  Version:
    settings.version + (runningVersion && runningVersion !== settings.version ? ` (${runningVersion} runs)` : ""),
  Size: settings.size,
  Pods: `${installation.podsReady} of ${installation.podsWanted} ready`,
  Namespace: namespace,
  Database: DATABASES[database.kind] + ("storage" in database ? ` (${database.storage})` : ""),
  "File store":
    fileStore.kind === "s3" ? addressOf(fileStore.bucket) : `${FILE_STORES[fileStore.kind]} (${fileStore.storage})`,
  Backups: settings.backups ? addressOf(settings.backups) : "No bucket",
  Licence: settings.licensed ? "Given" : "None",
  "Network policies": settings.networkPolicies ? "On" : "Off",
  "Availability target": settings.slo === null ? "None" : `${settings.slo}%`,
});
const variables = $derived([...Object.keys(settings.environment), ...settings.secretEnvironment]);
</script>

{#if reason}
  <Notice tone={look.tone} icon={look.icon}
    ><p><Prose text={reason} /></p></Notice
  >
{/if}
{#if drift.length > 0 || state === "incomplete"}
  <Notice tone="warn" icon={Warning} title="The cluster differs from its settings">
    <ul class="stack small">
      {#each drift as { what, wanted, actual }}
        <li>
          <code>{what}</code>
          <dl class="facts">
            <dt>Should be</dt>
            <dd class="mono">{wanted}</dd>
            <dt>Is</dt>
            <dd class="mono">{actual}</dd>
          </dl>
        </li>
      {/each}
    </ul>
    <div class="mend"><Button compact {disabled} onclick={mend}>Review the plan…</Button></div>
  </Notice>
{/if}
<dl class="facts">
  {#each Object.entries(facts) as [topic, fact] (topic)}
    <dt>{topic}</dt>
    <dd>{fact}</dd>
  {/each}
  {#if variables.length > 0}
    <dt>Environment</dt>
    <dd>
      {#each variables as variable}
        <p class="mono">{variable}</p>
      {/each}
    </dd>
  {/if}
  <dt>Created</dt>
  <dd><When at={installation.createdAt} /></dd>
</dl>
<Command command={showCommand(cluster, name)} />

<style>
ul {
  gap: 6px;
}
li .facts {
  gap: 0 10px;
}
.mend {
  margin-top: 6px;
}
</style>
