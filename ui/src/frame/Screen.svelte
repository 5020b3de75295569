<!-- @component The screen that the route names. All but the first are loaded when they are first shown. -->
<script lang="ts">
import { asProblem } from "$lib/api/problems";
import Failure from "$lib/components/Failure.svelte";
import { route } from "$lib/state/router.svelte";
import Clusters from "../screens/clusters/Clusters.svelte";

/** The control that led here is gone, so the next Tab should start at the top of this screen. */
function takeFocus(main: HTMLElement) {
  if (document.activeElement === document.body) main.focus();
}
</script>

<!-- A keyed list of one: a screen that is leaving keeps its own route while its last calls finish. -->
{#each [route()] as at (at)}
  <main tabindex="-1" {@attach takeFocus}>
    <svelte:boundary>
      {#if at.screen === "clusters"}
        <Clusters />
      {:else if at.screen === "cluster"}
        {#await import("../screens/cluster/Cluster.svelte") then { default: Cluster }}
          <Cluster name={at.name} tab={at.tab} />
        {/await}
      {:else if at.screen === "editor"}
        {#await import("../screens/editor/Editor.svelte") then { default: Editor }}
          <Editor session={at.session} />
        {/await}
      {:else if at.screen === "restore"}
        {#await import("../screens/care/Restore.svelte") then { default: Restore }}
          <Restore name={at.name} from={at.from} />
        {/await}
      {:else if at.screen === "operation"}
        {#await import("../screens/operation/Operation.svelte") then { default: Operation }}
          <Operation id={at.id} awaited={at.awaited} tab={at.tab} stays={at.stays} />
        {/await}
      {:else if at.screen === "profiles"}
        {#await import("../screens/profiles/Profiles.svelte") then { default: Profiles }}
          <Profiles selected={at.name} />
        {/await}
      {:else if at.screen === "accounts"}
        {#await import("../screens/accounts/Accounts.svelte") then { default: Accounts }}
          <Accounts />
        {/await}
      {:else if at.screen === "activity"}
        {#await import("../screens/activity/Activity.svelte") then { default: Activity }}
          <Activity />
        {/await}
      {:else}
        {#await import("../screens/settings/Settings.svelte") then { default: Settings }}
          <Settings />
        {/await}
      {/if}
      {#snippet failed(error, reset)}
        <div class="content">
          <Failure title="This screen could not be drawn" problem={asProblem(error)} retry={reset} />
        </div>
      {/snippet}
    </svelte:boundary>
  </main>
{/each}

<style>
main {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
  overflow: clip;
}
</style>
