<!-- @component The whole cluster's diagnosis: findings, machines, etcd, and the support bundle. -->
<script lang="ts">
import { untrack } from "svelte";
import { desktop } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import { can, isNested } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Notice from "$lib/components/Notice.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import When from "$lib/components/When.svelte";
import { commandLine, count } from "$lib/format";
import { Done, Export, Retry } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { note } from "$lib/state/prompts.svelte";
import { Task } from "$lib/state/tasks.svelte";
import { backendOf, pulses } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import Checkups from "./Checkups.svelte";
import EtcdMembers from "./EtcdMembers.svelte";
import { Examination } from "./examination.svelte";
import Findings from "./Findings.svelte";

let { cluster }: { cluster: Cluster } = $props();

const examination = new Examination(
  () => cluster,
  () => null,
);
const saving = new Task();
const diagnosis = $derived(examination.value);
const backend = $derived(backendOf(cluster));
const withoutSsh = $derived.by(() => {
  if (isNested(backend)) return "for a tenant";
  return backend.creates ? `with ${backend.title}` : "for an imported cluster";
});
const id = $derived(cluster.id);
const title = $derived(diagnosis?.findings.length ? count(diagnosis.findings.length, "finding") : "Diagnosis");

$effect(() => {
  void id;
  untrack(examination.look);
});

const health = $derived(pulses.get(id)?.health);
$effect(() => {
  void health;
  untrack(() => diagnosis && examination.lookAgain());
});

const save = () =>
  saving.run(
    () => desktop.saveSupportBundle(cluster.name),
    (path) => path && note(`Saved the support bundle as ${path}.`),
  );
</script>

<div class="content" {@attach scrollsByKeyboard}>
  <section class="stack narrow" aria-label="Diagnosis of the cluster">
    <div class="row">
      <div class="grow">
        <h2>{title}</h2>
        <p class="small muted">
          {#if diagnosis}
            Checked <When at={diagnosis.at} />.
          {/if}
          {can(backend, "ssh")
            ? "Every machine is examined over SSH, which works while the API is down."
            : `SSH is not available ${withoutSsh}, so this is what its API alone can tell.`}
        </p>
      </div>
      <Button icon={Retry} busy={examination.busy} onclick={examination.look}>Check again</Button>
    </div>
    <Findings {cluster} {examination} atFirst={8} />
    {#if diagnosis}
      {#if diagnosis.findings.length === 0 && !examination.problem}
        <Notice tone="good" icon={Done} title={diagnosis.summary} />
      {/if}
      {#if diagnosis.machines.length > 0}
        <Checkups cluster={cluster.name} machines={diagnosis.machines} overSsh={diagnosis.overSsh} />
      {/if}
      {#if diagnosis.etcd}
        <EtcdMembers etcd={diagnosis.etcd} />
      {/if}
    {:else if examination.busy}
      <div class="card padded stack"><Status look={busy("Examining the cluster")} /><Skeleton /></div>
    {/if}
    <div class="card padded row bundle">
      <div class="grow">
        <strong>Support bundle</strong>
        <p class="small muted">
          This diagnosis, the nodes, their events and logs, in one file. Keys, tokens and passwords are removed; names
          and addresses are not.
        </p>
      </div>
      <Button icon={Export} busy={saving.busy} onclick={save}>Save bundle…</Button>
    </div>
    <Failure title="The bundle was not saved" problem={saving.problem} retry={save} />
    <Command command={commandLine("slipway", "doctor", cluster.name)} />
  </section>
</div>

<style>
.bundle {
  gap: 24px;
}
</style>
