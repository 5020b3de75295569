<!-- @component Saved profiles, with the chosen one beside the list. -->
<script lang="ts">
import { desktop } from "$lib/api/client";
import { asProblem } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Empty from "$lib/components/Empty.svelte";
import Header from "$lib/components/Header.svelte";
import Loaded from "$lib/components/Loaded.svelte";
import When from "$lib/components/When.svelte";
import { Add, File, Import } from "$lib/icons";
import { arrowKeys } from "$lib/keyboard";
import { confirm } from "$lib/state/prompts.svelte";
import { attempt } from "$lib/state/tasks.svelte";
import { profiles } from "$lib/state/world.svelte";
import { extentOf } from "../editor/draft";
import { editProfile } from "../editor/session.svelte";
import ProfileDetails from "./ProfileDetails.svelte";

let { selected }: { selected?: string } = $props();

const current = $derived(profiles.value?.find(({ profile }) => profile.name === selected) ?? profiles.value?.[0]);

async function importProfile() {
  const saved = await attempt("Could not import the profile", () =>
    desktop.importProfile().catch(async (error) => {
      const { code, cause } = asProblem(error);
      if (code !== "conflict") throw error;
      const agreed = await confirm({
        title: "Replace the saved profile?",
        text: `${cause} Its text will be lost.`,
        action: "Replace",
      });
      return agreed ? desktop.importProfileReplacing() : null;
    }),
  );
  if (saved) selected = saved.profile.name;
}
</script>

<Header title="Profiles">
  <Button icon={Import} onclick={importProfile}>Import…</Button>
  <Button kind="primary" icon={Add} onclick={() => editProfile()}>New profile</Button>
</Header>

<Loaded from={profiles}>
  {#snippet children(all)}
    {#if current}
      <div class="split">
        <ul aria-label="Saved profiles" {@attach arrowKeys("button")}>
          {#each all as saved (saved.profile.name)}
            <li>
              <button type="button" aria-current={saved === current} onclick={() => (selected = saved.profile.name)}>
                <strong class="clip">{saved.profile.name}</strong>
                <span class="small muted">{extentOf(saved.profile)} · <When at={saved.updatedAt} /></span>
              </button>
            </li>
          {/each}
        </ul>
        <ProfileDetails saved={current} select={(name) => (selected = name)} />
      </div>
    {:else}
      <Empty
        icon={File}
        title="No saved profiles"
        command="slipway profile import cluster.yaml"
        text="A profile says what a cluster should be. Save one to build the same cluster again, or to share it: it holds no secrets."
      />
    {/if}
  {/snippet}
</Loaded>

<style>
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
ul {
  flex: none;
  width: 230px;
  padding: 12px;
  overflow-y: auto;
  border-right: 1px solid var(--border);
}
button {
  display: grid;
  width: 100%;
  margin-bottom: 2px;
  padding: 7px 12px;
  border-radius: var(--radius);
}
button:hover {
  background: var(--hover);
}
button[aria-current="true"] {
  background: var(--pressed);
}
</style>
