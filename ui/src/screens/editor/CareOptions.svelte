<!-- @component How the cluster is looked after: its scheduled backups, and how its nodes are emptied. -->
<script lang="ts">
import type { Drain } from "$lib/api/generated";
import NumberField from "$lib/components/NumberField.svelte";
import ScheduleFields from "../care/ScheduleFields.svelte";
import { USUAL } from "../care/schedule";
import { patched, problemsAt } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const profile = $derived(session.profile);
const problemAt = (path: string) => problemsAt(session.problems, path)[0];
const setDrain = (change: Drain) => (profile.drain = patched(profile.drain, change));
</script>

{#if session.takes("backups")}
  <section class="card padded stack">
    <div class="row">
      <div class="grow">
        <h2>Scheduled backups</h2>
        <p class="small muted">Each control plane writes encrypted backups by itself, with Slipway closed.</p>
      </div>
      <button
        type="button"
        class="switch"
        role="switch"
        aria-label="Scheduled backups"
        aria-checked={profile.backups !== undefined}
        onclick={() => (profile.backups = profile.backups ? undefined : { schedule: USUAL.schedule })}
      ></button>
    </div>
    {#if profile.backups}
      <ScheduleFields bind:backups={profile.backups} problems={session.problems} />
    {/if}
  </section>
{/if}

{#if session.takes("drain")}
  <section class="card padded stack">
    <div>
      <h2>Draining</h2>
      <p class="small muted">
        A node that leaves, or is upgraded or rebuilt, is emptied first. If its pods do not go in time, it stays in
        service.
      </p>
    </div>
    <div class="fields">
      <NumberField
        label="Seconds to wait for each node"
        usual={300}
        value={profile.drain?.timeout}
        problem={problemAt("drain")}
        set={(timeout) => setDrain({ timeout })}
      />
      {#if session.takes("upgrade")}
        <NumberField
          label="Workers to upgrade or rotate at once"
          least={1}
          usual={1}
          value={profile.upgrade?.batch}
          problem={problemAt("upgrade")}
          set={(batch) => (profile.upgrade = patched(profile.upgrade, { batch }))}
        />
      {/if}
    </div>
    <label class="row">
      <input
        type="checkbox"
        checked={profile.drain?.force}
        onchange={({ currentTarget }) => setDrain({ force: currentTarget.checked || undefined })}
      >
      Delete pods despite their disruption budgets, and those that nothing would recreate
    </label>
  </section>
{/if}
