<!-- @component Adds or changes one add-on: its form, and then the plan, unless the edit is only for a draft. -->
<script lang="ts">
import { untrack } from "svelte";
import type { Profile } from "$lib/api/generated";
import Disclosure from "$lib/components/Disclosure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Prose from "$lib/components/Prose.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Failed, Warning } from "$lib/icons";
import { showFirstFault } from "$lib/keyboard";
import About from "./About.svelte";
import ApplyDialog from "./ApplyDialog.svelte";
import type { Catalogue, Opened } from "./catalogue.svelte";
import { addCommand, isOwn, tidied, valuesFile } from "./entries";
import { AddonForm } from "./form.svelte";
import HelmValues from "./HelmValues.svelte";
import OptionField from "./OptionField.svelte";
import SourceFields from "./SourceFields.svelte";

/** With `drafted`, that hears the edited profile, and nothing is applied. */
type Props = { opened: Opened; profile: Profile; catalogue: Catalogue; drafted?: (profile: Profile) => void };
let { opened, profile, catalogue, drafted }: Props = $props();

const { addon, offer } = untrack(() => opened);
const form = untrack(() => new AddonForm(profile, opened, catalogue.newFolderOf(offer)));
const isNew = untrack(() => !catalogue.present.includes(addon.name));
const own = isOwn(addon);
const isChart = offer?.isChart ?? addon.chart !== undefined;
const options = offer?.options ?? [];
const title = $derived(offer?.title ?? form.addon.name);
const obstacle = $derived(offer && catalogue.obstacleTo(offer));
let advanced = $state(Boolean(addon.values ?? addon.secrets ?? addon.timeout ?? (offer && addon.version)));
const others = $derived(
  form.problemsBeside([
    ...(own ? ["name", "namespace", "chart", "repository", "version", "manifest", "sha256"] : []),
    ...options.map(({ key }) => `options.${key}`),
    ...(advanced ? ["timeout"] : []),
  ]),
);
let reviewing = $state(false);

async function submit() {
  if (!(await form.submit())) {
    advanced ||= form.valuesProblem !== undefined || form.secrets.length > 0;
    return showFirstFault();
  }
  if (!drafted) reviewing = true;
  else {
    drafted(form.profile);
    catalogue.close();
  }
}
</script>

{#if reviewing}
  {const entry = tidied(form.entry)}
  <ApplyDialog
    profile={form.profile}
    title="{isNew ? "Install" : "Change"} {title} on {profile.name}?"
    action={{ name: isNew ? "Install" : "Apply changes" }}
    command={addCommand(profile.name, entry, addon, form.folder)}
    file={entry.values && { name: valuesFile(entry), text: form.valuesText ?? "" }}
    back={() => (reviewing = false)}
    close={catalogue.close}
    tab={catalogue.tab}
  />
{:else}
  <Modal
    wide
    title={!isNew ? `Change ${title}` : own ? `Add your own ${isChart ? "chart" : "manifest"}` : `Add ${title}`}
    text={offer?.purpose}
    close={catalogue.close}
    action={{ name: !drafted ? "Continue" : isNew ? "Add" : "Keep changes", run: submit }}
  >
    {#if offer}
      <About {offer} {catalogue} />
    {/if}
    {#if obstacle}
      <Notice tone="warn" icon={Warning}
        ><p><Prose text={obstacle.why} /></p></Notice
      >
    {/if}
    {#if own}
      <SourceFields {form} {isNew} />
    {:else if options.length > 0}
      <div class="pairs">
        {#each options as option (option.key)}
          <OptionField {form} {option} />
        {/each}
      </div>
    {/if}
    {#if offer?.category !== "preset"}
      <Disclosure name="Advanced" bind:open={advanced}>
        {#if isChart}
          <HelmValues {form} hint="They go over the {own ? "chart's own" : "catalogue's"}." />
        {/if}
        <div class="pairs">
          <TextField
            label="Seconds to wait until it is ready"
            mono
            inputmode="numeric"
            placeholder={own ? "600" : "As the catalogue says"}
            problem={form.problemWith("timeout")}
            bind:value={
              () => String(form.addon.timeout ?? ""),
              (text) => form.set({ timeout: Number(text?.replace(/\D/g, "").slice(0, 9)) || undefined })
            }
          />
          {#if offer?.isChart}
            <TextField
              label="Chart version"
              mono
              placeholder={offer.version}
              problem={form.problemWith("version")}
              value={form.addon.version ?? ""}
              oninput={({ currentTarget }) => form.set({ version: currentTarget.value.trim() })}
            />
          {/if}
        </div>
      </Disclosure>
    {/if}
    {#if others.length > 0}
      <Notice tone="bad" icon={Failed}><ProblemList problems={others} /></Notice>
    {/if}
  </Modal>
{/if}
