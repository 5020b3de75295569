<!-- @component One machine of the draft: what was found on it, and what it needs. -->
<script lang="ts">
import type { Problem, Role } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Status from "$lib/components/Status.svelte";
import { bytes, count } from "$lib/format";
import { Close, Fingerprint, Settings } from "$lib/icons";
import { editHost, giveRole, type Machine, problemsAt, removeHost } from "./draft";
import type { Session } from "./session.svelte";

type Props = {
  session: Session;
  machine: Machine;
  trust: (asked: Problem[]) => void;
  answer: (asked: Problem[]) => void;
  edit: () => void;
};
let { session, machine, trust, answer, edit }: Props = $props();

const address = $derived(machine.address);
const member = $derived(session.members.has(address));
const report = $derived(session.probes.reports.get(address));
const system = $derived(report?.system);
const asking = $derived(report?.problems.find(({ question }) => question));
const newKey = $derived(asking?.question?.kind === "host-key" ? asking.question : undefined);
const shownKey = $derived(newKey ?? report?.hostKey);
const problems = $derived(
  [...problemsAt(session.problems, machine.path), ...(report?.problems ?? [])].filter(
    ({ question }) => question?.kind !== "host-key",
  ),
);
</script>

<article class="machine" aria-label={address}>
  <div class="row top">
    <div class="row grow identity">
      <strong class="mono clip" title={address}>{address}</strong>
      <span class="small"><Status look={session.lookOf(address)} /></span>
    </div>
    {#if !member || machine.name}
      <input
        class="input mono name"
        aria-label="Node name of {address}"
        spellcheck="false"
        disabled={member}
        placeholder={system?.hostname.toLowerCase() ?? "name"}
        value={machine.name ?? ""}
        onchange={({ currentTarget }) => editHost(session.profile, address, { name: currentTarget.value.trim() })}
      >
    {/if}
    <select
      class="input role"
      aria-label="Role of {address}"
      disabled={member}
      value={machine.pool.role}
      onchange={({ currentTarget }) => giveRole(session.profile, address, currentTarget.value as Role)}
    >
      <option value="control-plane">Control plane</option>
      <option value="worker">Worker</option>
      <option value="etcd">etcd only</option>
    </select>
    <div class="row tools">
      <Button kind="quiet" icon={Settings} label="Settings of {address}" onclick={edit} />
      <Button kind="quiet" icon={Close} label="Remove {address}" onclick={() => removeHost(session.profile, address)} />
    </div>
  </div>
  {#if system}
    <p class="small muted">
      {system.os} · {system.architecture} · <span class="figures">{count(system.cores, "core")}</span> ·
      <span class="figures">{bytes(system.memoryBytes)} memory</span> ·
      <span class="figures">{bytes(system.freeDiskBytes)} free on disk</span>
    </p>
  {/if}
  {#if shownKey}
    <div class={["row small", { faint: !newKey, remark: newKey }]} data-tone="warn">
      {#if !newKey}
        <Fingerprint />
      {/if}
      <code class="grow wrap fingerprint"
        >{shownKey.host === address ? "" : `${shownKey.host} `}{shownKey.fingerprint}</code
      >
      {#if asking && newKey}
        <Button compact aria-label="Trust {newKey.host}" onclick={() => trust([asking])}>Trust</Button>
      {/if}
    </div>
  {/if}
  {#if problems.length > 0}
    <div class="row small remark" data-tone={asking && asking.code !== "unauthorised" ? "warn" : "bad"}>
      <div class="grow">
        <ProblemList
          {problems}
          showSubjects={problems.some(({ subject }) => subject !== address && !subject?.startsWith("pools"))}
        />
      </div>
      {#if asking && !newKey}
        <Button compact onclick={() => answer([asking])}>Enter it…</Button>
      {/if}
    </div>
  {/if}
  {#if report?.warnings.length}
    <div class="small remark" data-tone="warn"><ProblemList problems={report.warnings} showSubjects={false} /></div>
  {/if}
</article>

<style>
.machine {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 3px;
  padding: 10px 16px;
  border-top: 1px solid var(--border);
}
.identity {
  flex-wrap: wrap;
  gap: 0 12px;
}
strong {
  font-size: 13px;
}
.name,
.role {
  flex: none;
  width: 126px;
  height: 28px;
}
.tools {
  gap: 0;
  margin-right: -6px;
}
.fingerprint {
  font-size: 11px;
  letter-spacing: -0.02em;
}
.remark {
  margin-top: 3px;
  padding: 5px 5px 5px 10px;
  border-radius: var(--radius);
  background: var(--tint);
}
</style>
