<!-- @component The host keys that the user has trusted. -->
<script lang="ts">
import { call } from "$lib/api/client";
import Button from "$lib/components/Button.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import Setting from "$lib/components/Setting.svelte";
import { matches } from "$lib/format";
import { live } from "$lib/state/live.svelte";
import { confirm } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";

const keys = live(() => call("host_keys"));
let search = $state("");

async function forget(host: string) {
  const text = "Slipway will ask about whichever key it shows next. Do this only if you know why its key changed.";
  if (await confirm({ title: `Forget the key of ${host}?`, text, action: "Forget key" })) {
    await attempt("Could not forget the key", () => call("forget_host_key", { host }));
  }
}
</script>

<section class="card divided">
  <Setting name="Pinned host keys" text="A machine that shows any other key is refused.">
    {#if keys.value?.length}
      <SearchBox label="Filter hosts" bind:value={search} />
    {/if}
  </Setting>
  <Loaded from={keys}>
    {#snippet children(all)}
      <ul>
        {#each all.filter(({ host, fingerprint }) => matches(search, host, fingerprint)) as { host, fingerprint }}
          <li class="row">
            <code class="wrap host">{host}</code>
            <code class="grow muted clip">{fingerprint}</code>
            <Button compact kind="quiet" aria-label="Forget the key of {host}" onclick={() => forget(host)}
              >Forget</Button
            >
          </li>
        {:else}
          <li class="faint">
            {all.length > 0 ? "No host matches." : "None yet. A key is pinned when you trust a machine."}
          </li>
        {/each}
      </ul>
    {/snippet}
  </Loaded>
</section>

<style>
ul {
  padding: 6px 0;
}
li {
  padding: 4px 10px 4px 16px;
}
.host {
  width: 26%;
}
</style>
