<!-- @component Who may reach a cloud cluster, and whether it runs the cloud's controller. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import { can } from "$lib/backends";
import Button from "$lib/components/Button.svelte";
import Notice from "$lib/components/Notice.svelte";
import Prose from "$lib/components/Prose.svelte";
import TextField from "$lib/components/TextField.svelte";
import { listOf } from "$lib/format";
import { Warning } from "$lib/icons";
import { Live } from "$lib/state/live.svelte";
import { patched, problemsAt } from "./draft";
import { admitsEveryone, shutsOut } from "./ranges";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const profile = $derived(session.profile);
const allow = $derived(profile.network?.allow);
const controller = $derived(profile.cloud?.controller === true);
const controllerProblem = $derived(problemsAt(session.problems, "cloud")[0]);
const own = new Live(() => call("own_address", { profile: session.snapshot() }));
const entrances = $derived(can(session.backend, "ssh") ? "SSH and the API" : "the API");
let typing = false;

const setAllow = (ranges: string[] | undefined) => (profile.network = patched(profile.network, { allow: ranges }));

onMount(() => {
  let shown = true;
  // Only while the user can see it. A saved profile leaves it open, for whichever computer applies it.
  void own.refresh().then(() => {
    if (shown && !typing && !allow && own.value && session.purpose === "create") setAllow([own.value]);
  });
  return () => (shown = false);
});
</script>

<section class="card divided">
  <div class="padded stack">
    <div>
      <h2>Firewall</h2>
      <p class="small muted">The cloud's firewall lets nothing else in from outside. You can change this later.</p>
    </div>
    <TextField
      label="Who may reach {entrances}"
      mono
      placeholder={session.exists ? "As it is" : "This computer"}
      hint="Ranges such as 203.0.113.0/24, with commas between.{own.value ? ` This computer is ${own.value}.` : ""}"
      value={allow?.join(", ") ?? ""}
      problem={problemsAt(session.problems, "network.allow")[0]}
      oninput={() => (typing = true)}
      onchange={({ currentTarget }) => setAllow(listOf(currentTarget.value))}
    />
    {#if allow && admitsEveryone(allow)}
      <Notice tone="warn" icon={Warning} title="This admits the whole internet">
        Anyone can then try {entrances}. List only the ranges that you work from.
      </Notice>
    {:else if allow && own.value && shutsOut(allow, own.value)}
      {const range = $derived(own.value)}
      <Notice tone="warn" icon={Warning} title="This computer is in none of these ranges">
        Slipway could not reach the cluster from here.
        {#snippet actions()}
          <Button compact onclick={() => setAllow([...allow, range])}>Add this computer</Button>
        {/snippet}
      </Notice>
    {:else if !allow && own.problem && !session.exists}
      <Notice tone="warn" icon={Warning} title="This computer's public address is not known">
        <p><Prose text={own.problem.cause} /> Type the ranges above.</p>
      </Notice>
    {/if}
  </div>
  {#if session.takes("cloud")}
    <div class="padded stack">
      <div class="row">
        <div class="grow">
          <h2>Cloud controller</h2>
          <p class="small muted">
            Gives LoadBalancer Services the cloud's balancers, which it bills. It can only be chosen at creation.
          </p>
        </div>
        <button
          type="button"
          class="switch"
          role="switch"
          aria-label="Cloud controller"
          aria-checked={controller}
          disabled={session.purpose === "update"}
          onclick={() => (profile.cloud = patched(profile.cloud, { controller: controller ? undefined : true }))}
        ></button>
      </div>
      {#if controllerProblem}
        <p class="small toned" data-tone="bad" role="alert">
          <Prose text="{controllerProblem.cause} {controllerProblem.remedy ?? ""}" />
        </p>
      {/if}
    </div>
  {/if}
</section>
