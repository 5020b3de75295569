<!-- @component Creates or edits an installation: its form, checked as it is typed, and then the plan. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Installation, InstallationOffer, InstallationTask } from "$lib/api/generated";
import { asProblem, parts } from "$lib/api/problems";
import CheckField from "$lib/components/CheckField.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import { Failed } from "$lib/icons";
import { showFirstFault } from "$lib/keyboard";
import { Task } from "$lib/state/tasks.svelte";
import BucketFields from "./BucketFields.svelte";
import { draftOf, NO_BUCKET, repeatedVariable, requestOf } from "./draft";
import { Faults } from "./faults.svelte";
import Line from "./Line.svelte";
import MoreFields from "./MoreFields.svelte";
import PlaceField from "./PlaceField.svelte";
import SecretField from "./SecretField.svelte";
import StorageFields from "./StorageFields.svelte";
import Variables from "./Variables.svelte";
import WorkDialog from "./WorkDialog.svelte";
import { amountOf } from "./words";

/** `forBackups` opens it with backups turned on. */
type Props = { on: string; offer: InstallationOffer; existing?: Installation; forBackups?: boolean; close: () => void };
let { on, offer, existing, forBackups, close }: Props = $props();

const before = untrack(() => existing?.settings);
const faults = new Faults();
const checking = new Task();
let cluster = $state(untrack(() => on));
let name = $state(untrack(() => existing?.name ?? ""));
let draft = $state(untrack(() => draftOf(before ?? offer.defaults)));
let advanced = $state(false);
let reviewing = $state.raw<InstallationTask>();
untrack(() => {
  if (forBackups) draft.settings.backups ??= { ...NO_BUCKET };
});

const size = $derived(offer.sizes.find(({ name }) => name === draft.settings.size));
const storage = $derived(offer.defaults.fileStore.kind === "s3" ? "" : offer.defaults.fileStore.storage);

async function problemsNow() {
  const repeated = repeatedVariable(draft);
  const found = await call("installation_problems", { installation: name, settings: requestOf(draft).settings });
  return repeated
    ? [...found, { ...asProblem(`The variable \`${repeated}\` is set twice.`), remedy: "Keep one." }]
    : found;
}

$effect(() => {
  void [name, cluster, requestOf(draft)];
  let current = true;
  const timer = setTimeout(async () => {
    const found = await problemsNow().catch((error) => [asProblem(error)]);
    if (current && !checking.busy) faults.problems = found;
  }, 250);
  return () => {
    current = false;
    clearTimeout(timer);
  };
});

/** Only planning finds what is wrong with a secret, which is best said at its field. */
async function submit() {
  const task: InstallationTask = { kind: before ? "update" : "create", ...requestOf(draft) };
  await checking.run(
    async () => {
      const problems = await problemsNow();
      if (problems.length === 0) await call("plan_installation", { name: cluster, installation: name, task });
      return problems;
    },
    (problems) => (faults.problems = problems),
  );
  if (checking.problem) faults.problems = parts(checking.problem);
  faults.submitted = true;
  if (faults.problems.length === 0) reviewing = task;
  else await showFirstFault();
}
</script>

{#if reviewing}
  <WorkDialog
    {cluster}
    {name}
    task={reviewing}
    before={before ?? offer.defaults}
    title={before ? `Change ${name}?` : `Create ${name} on ${cluster}?`}
    text="Nothing has been changed yet."
    action={{ name: before ? "Apply changes" : "Create installation" }}
    back={() => (reviewing = undefined)}
    {close}
  />
{:else}
  <Modal
    wide
    title={before ? `Edit ${name}` : "New installation"}
    text="A Mattermost server in a namespace of its own. You will see the plan first."
    {close}
    action={{ name: "Continue", run: submit, busy: checking.busy }}
  >
    <div class="pairs">
      {#if !before}
        <Line {faults} path="name" label="Name" hint="Lower-case letters, digits and hyphens." bind:value={name} />
        <PlaceField size={draft.settings.size} bind:cluster />
      {/if}
      <Line {faults} path="domain" label="Domain" placeholder="chat.example.com" bind:value={draft.settings.domain} />
      <div class="pairs">
        <Line {faults} path="version" label="Version" bind:value={draft.settings.version} />
        <SelectField
          label="Size"
          hint={size && amountOf(size.requests)}
          options={offer.sizes.map(({ name }) => ({ value: name, name }))}
          value={draft.settings.size}
          set={(size) => (draft.settings.size = size ?? draft.settings.size)}
        />
      </div>
    </div>
    <section class="stack" aria-label="Storage">
      <StorageFields {faults} {storage} exists={before !== undefined} bind:draft />
    </section>
    <section class="stack" aria-label="Backups and licence">
      <CheckField
        label="Keep backups of the database in a bucket"
        bind:checked={
          () => draft.settings.backups !== null,
          (on) => (draft.settings.backups = on ? { ...(before?.backups ?? NO_BUCKET) } : null)
        }
      />
      {#if draft.settings.backups}
        <BucketFields {faults} path="backups" bind:bucket={draft.settings.backups} />
        <SecretField key="backupKeys" {faults} kept={Boolean(before?.backups)} bind:secrets={draft.secrets} />
      {/if}
      <CheckField label="It has a licence" bind:checked={draft.settings.licensed} />
      {#if draft.settings.licensed}
        <SecretField key="licence" {faults} kept={before?.licensed ?? false} bind:secrets={draft.secrets} />
      {/if}
    </section>
    <section class="stack" aria-label="More settings">
      <Disclosure name="Environment" open={untrack(() => draft.variables.length > 0)}>
        <Variables kept={before?.secretEnvironment ?? []} bind:variables={draft.variables} />
      </Disclosure>
      <Disclosure name="Ingress, certificates and more" bind:open={advanced}>
        <MoreFields {faults} usual={offer.defaults} bind:settings={draft.settings} />
      </Disclosure>
    </section>
    {#if faults.others.length > 0}
      <Notice tone="bad" icon={Failed}><ProblemList problems={faults.others} /></Notice>
    {/if}
  </Modal>
{/if}

<style>
section {
  padding-top: 12px;
  border-top: 1px solid var(--border);
}
</style>
