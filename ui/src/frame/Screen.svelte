<!-- @component The screen that the route names. -->
<script lang="ts">
import { asProblem } from "$lib/api/problems";
import Failure from "$lib/components/Failure.svelte";
import { route } from "$lib/state/router.svelte";
import Accounts from "../screens/accounts/Accounts.svelte";
import Activity from "../screens/activity/Activity.svelte";
import Restore from "../screens/care/Restore.svelte";
import Cluster from "../screens/cluster/Cluster.svelte";
import Clusters from "../screens/clusters/Clusters.svelte";
import Editor from "../screens/editor/Editor.svelte";
import Operation from "../screens/operation/Operation.svelte";
import Profiles from "../screens/profiles/Profiles.svelte";
import Settings from "../screens/settings/Settings.svelte";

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
        <Cluster name={at.name} tab={at.tab} />
      {:else if at.screen === "editor"}
        <Editor session={at.session} />
      {:else if at.screen === "restore"}
        <Restore name={at.name} from={at.from} />
      {:else if at.screen === "operation"}
        <Operation id={at.id} awaited={at.awaited} tab={at.tab} stays={at.stays} />
      {:else if at.screen === "profiles"}
        <Profiles selected={at.name} />
      {:else if at.screen === "accounts"}
        <Accounts />
      {:else if at.screen === "activity"}
        <Activity />
      {:else}
        <Settings />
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
