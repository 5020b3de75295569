<!-- @component The plan for an edited profile, and the button that applies it. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Profile } from "$lib/api/generated";
import Code from "$lib/components/Code.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Failure from "$lib/components/Failure.svelte";
import PlanDialog from "$lib/components/PlanDialog.svelte";
import { commandLine } from "$lib/format";
import { follow } from "$lib/operations";
import { live } from "$lib/state/live.svelte";
import { note } from "$lib/state/prompts.svelte";
import type { ClusterTab } from "$lib/state/router.svelte";

type Props = {
  profile: Profile;
  title: string;
  text?: string;
  action: { name: string; danger?: boolean };
  /** Omitted: the one that applies the whole profile. */
  command?: string;
  /** A file that `command` names. */
  file?: { name: string; text: string };
  /** Returns to the form that led here. */
  back?: () => void;
  close: () => void;
  tab?: ClusterTab;
};
let {
  profile,
  text = "Nothing has been changed yet.",
  command,
  file,
  back,
  close,
  tab = "addons",
  ...dialog
}: Props = $props();

const yaml = live(() => call("profile_text", { profile }));

function started(id: number | null) {
  if (id === null) note(`Saved ${profile.name}. Nothing on it needed changing.`);
  else follow(id, tab);
  close();
}
</script>

<PlanDialog
  {...dialog}
  {text}
  work={{
    request: profile,
    plan: () => call("plan", { profile }),
    start: (approved) => call("apply", { profile, approved }),
    command: command ?? commandLine("slipway", "apply", `${profile.name}.yaml`),
  }}
  looking="Looking at the cluster"
  otherwise="Applying only saves the profile."
  dismiss={back && "Back"}
  close={back ?? close}
  {started}
>
  {#snippet below()}
    <Disclosure name={command ? "The profile as YAML" : `${profile.name}.yaml`}>
      <Failure problem={yaml.problem} />
      <Code text={yaml.value ?? ""} label="the YAML" />
    </Disclosure>
    {#if command && file}
      <Disclosure name={file.name}><Code text={file.text} label="the values" /></Disclosure>
    {/if}
  {/snippet}
</PlanDialog>
