<!-- @component Asks the provider whose an account is, and which of the rights that Slipway needs it lacks. -->
<script lang="ts">
import { onMount } from "svelte";
import { call } from "$lib/api/client";
import type { Account, AccountCheck } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Prose from "$lib/components/Prose.svelte";
import Status from "$lib/components/Status.svelte";
import { commandLine } from "$lib/format";
import { Done, Key, Lock, Retry } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import { providerTitle } from "$lib/state/world.svelte";
import { busy } from "$lib/status";
import { close, replaceAccount, type Use } from "./opening.svelte";

let { account, use }: { account: Account; use?: Use } = $props();

const checking = new Task();
let found = $state.raw<AccountCheck>();
const title = $derived(providerTitle(account.provider));

function check() {
  found = undefined;
  void checking.run(
    () => call("check_account", { name: account.name }),
    (result) => (found = result),
  );
}

function goOn() {
  const [name, then] = [account.name, use];
  close();
  then?.(name);
}

onMount(() => {
  check();
  return () => checking.abandon();
});
</script>

<Modal
  wide
  title="Check {account.name}"
  text="It is saved. Checking makes and changes nothing."
  dismiss="Close"
  {close}
  action={use && { name: "Continue", run: goOn, disabled: !found }}
>
  {#if found}
    <Notice tone="good" icon={Done} title="Signed in to {title}">
      <p>{found.owner.title}</p>
      {#if found.owner.id && !found.owner.title.includes(found.owner.id)}
        <code class="muted">{found.owner.id}</code>
      {/if}
    </Notice>
    {#if found.missing.length > 0}
      <Notice tone="warn" icon={Lock} title="Slipway was refused something that it needs">
        <ProblemList problems={found.missing} />
      </Notice>
    {:else}
      <p class="row" data-tone="good"><Done class="toned" />Nothing that Slipway tried was refused.</p>
    {/if}
    {#if found.untried.length > 0}
      <Notice title="This could not be checked">
        {#each found.untried as text}
          <p class="muted"><Prose {text} /></p>
        {/each}
      </Notice>
    {/if}
  {:else if checking.problem}
    <Failure title="Could not sign in to {title}" problem={checking.problem} />
  {:else}
    <div class="card padded"><Status look={busy(`Asking ${title}`)} /></div>
  {/if}
  {#if checking.problem || found?.missing.length}
    <div class="row">
      <Button icon={Retry} onclick={check}>Check again</Button>
      <Button icon={Key} onclick={() => replaceAccount(account, use)}>Replace credentials…</Button>
    </div>
  {/if}
  <Command command={commandLine("slipway", "account", "check", account.name)} />
</Modal>
