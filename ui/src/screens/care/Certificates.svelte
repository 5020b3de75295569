<!-- @component When each certificate expires, by machine, with the first to go at the top. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Cluster } from "$lib/api/generated";
import { isNested } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import { expiryLook } from "$lib/expiry";
import { count, day, groupBy, moment } from "$lib/format";
import { Certificate, Laptop, Retry, Server } from "$lib/icons";
import { scrollsByKeyboard } from "$lib/keyboard";
import { roughlyNow } from "$lib/state/clock";
import { backendOf } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import { renew } from "./begin.svelte";
import MachineProblems from "./MachineProblems.svelte";
import { Reading } from "./reading.svelte";

let { cluster }: { cluster: Cluster } = $props();

const reading = new Reading(
  () => cluster,
  () => call("certificates", { name: cluster.name }),
);
const certificates = $derived(reading.value?.certificates ?? []);
const first = $derived(certificates[0]);
</script>

<div class="content" {@attach scrollsByKeyboard}>
  <div class="stack narrow">
    <div class="row">
      <div class="grow">
        <h2>
          {first
            ? `${count(certificates.length, "certificate")}, the first valid until ${day(first.expiresAt)}`
            : "Certificates"}
        </h2>
        <p class="small muted">Slipway warns 30 days ahead. All but the authorities can be renewed, expired or not.</p>
      </div>
      <Button kind="quiet" icon={Retry} label="Read them again" busy={reading.busy} onclick={reading.refresh} />
      <Button
        kind="primary"
        icon={Certificate}
        disabled={cluster.operation?.state === "running"}
        onclick={() => renew(cluster.name)}
        >Renew…</Button
      >
    </div>
    <Failure title="The certificates could not be read" problem={reading.problem} retry={reading.refresh} />
    <MachineProblems
      title="Not every machine could be read"
      problems={reading.value?.problems ?? []}
      retry={reading.refresh}
    />
    {#if first}
      <div class="card">
        <table class="table">
          <thead>
            <tr>
              <th>{isNested(backendOf(cluster)) ? "Kept in" : "Machine"}</th>
              <th>Certificate</th>
              <th>Expires</th>
              <th>Status</th>
            </tr>
          </thead>
          {#each groupBy(certificates, ({ machine }) => machine ?? "") as [machine, own] (machine)}
            <tbody>
              {#each own as { name, authority, expiresAt }, index}
                {const look = $derived(expiryLook(expiresAt, roughlyNow()))}
                <tr>
                  {#if index === 0}
                    <th scope="rowgroup" rowspan={own.length}>
                      <span class="row">
                        {#if machine}
                          <Server class="muted" /><code class="clip">{machine}</code>
                        {:else}
                          <Laptop class="muted" />This computer
                        {/if}
                      </span>
                    </th>
                  {/if}
                  <td>
                    <span class="row">
                      <code class="wrap">{name}</code>
                      {#if authority}
                        <span class="tag" title="Renewing leaves it as it is">Authority</span>
                      {:else if !machine}
                        <span class="tag">Slipway's credential</span>
                      {/if}
                    </span>
                  </td>
                  <td class="muted figures" title={moment(expiresAt)}>{day(expiresAt)}</td>
                  <!-- Colour is kept for the few that need attention. -->
                  <td class="small figures">
                    <Status look={look.tone === "good" ? { ...look, tone: "plain" } : look} />
                  </td>
                </tr>
              {/each}
            </tbody>
          {/each}
        </table>
      </div>
    {:else if reading.busy}
      <div class="card padded stack"><Status look={busy("Reading the certificates")} /><Skeleton /></div>
    {/if}
    <Command command="slipway certificates {cluster.name}" />
  </div>
</div>

<style>
.table tbody {
  border-top: 1px solid var(--border);
}
.table tbody th {
  width: 26%;
  padding-top: 8px;
  color: var(--text);
  vertical-align: top;
}
.table td {
  height: auto;
  padding-block: 3px;
  border: 0;
}
.table tr:first-child td {
  padding-top: 8px;
}
.table tr:last-child td {
  padding-bottom: 8px;
}
</style>
