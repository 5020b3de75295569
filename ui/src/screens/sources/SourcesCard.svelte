<!-- @component A cluster's sources among its settings. Changing them begins an edit, which ends in a plan. -->
<script lang="ts">
import type { Profile } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Setting from "$lib/components/Setting.svelte";
import { Change, Export } from "$lib/icons";
import { editCluster } from "../editor/session.svelte";
import SaveBundle from "./SaveBundle.svelte";
import { describe } from "./words";

let { profile }: { profile: Profile } = $props();
let saving = $state(false);

const useBundle = (bundle: string) =>
  editCluster(profile.name, (draft) => (draft.sources = { ...draft.sources, bundle }), "options");
</script>

<section class="card divided">
  <Setting name="Sources" text={describe(profile.sources)}>
    <div class="row">
      <Button icon={Change} onclick={() => editCluster(profile.name, undefined, "options")}>Change sources…</Button>
      <Button icon={Export} onclick={() => (saving = true)}>Save a bundle…</Button>
    </div>
  </Setting>
</section>

{#if saving}
  <SaveBundle {profile} use={useBundle} close={() => (saving = false)} />
{/if}
