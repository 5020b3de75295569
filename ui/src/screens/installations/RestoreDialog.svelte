<!-- @component Which backup replaces an installation's database: its own, another's on any cluster, or an object. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Installation, InstallationBackupSource } from "$lib/api/generated";
import Failure from "$lib/components/Failure.svelte";
import Segments from "$lib/components/Segments.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { moment } from "$lib/format";
import { Task } from "$lib/state/tasks.svelte";
import { clusterNames } from "$lib/state/world.svelte";
import WorkDialog from "./WorkDialog.svelte";
import { addressOf } from "./words";

type Props = { cluster: string; installation: Installation; backup?: string; close: () => void };
let { cluster, installation, backup, close }: Props = $props();

type Option = { value: string; name: string };

const { name, settings } = untrack(() => installation);
const listing = { installations: new Task(), backups: new Task() };
const offered = $state<Record<keyof typeof listing, Option[]>>({ installations: [], backups: [] });
const source = $state(untrack(() => ({ cluster, installation: name, id: backup ?? "" })));
let kind = $state<InstallationBackupSource["kind"]>("listed");
let key = $state("");

const from: InstallationBackupSource | undefined = $derived.by(() => {
  if (kind === "object") return key ? { kind, key } : undefined;
  return source.id ? { kind, ...source } : undefined;
});

function list(what: keyof typeof listing, read: () => Promise<Option[]>) {
  offered[what] = [];
  void listing[what].run(read, (options) => (offered[what] = options));
}

$effect(() => {
  const request = { name: source.cluster };
  untrack(() =>
    list("installations", async () =>
      (await call("installations", request)).installations.map(({ name }) => ({ value: name, name })),
    ),
  );
});

$effect(() => {
  const request = { name: source.cluster, installation: source.installation };
  untrack(() =>
    list("backups", async () =>
      (request.installation ? await call("installation_backups", request) : [])
        .filter(({ state }) => state === "succeeded")
        .map(({ id, startedAt, version }) => ({ value: id, name: `${moment(startedAt)} (${version})` })),
    ),
  );
});

const noneOf = (what: keyof typeof listing) =>
  listing[what].busy ? "Reading…" : offered[what].length > 0 ? "Choose one" : "There is none";
</script>

<WorkDialog
  {cluster}
  {name}
  {close}
  task={from && { kind: "restore", from }}
  title="Restore the database of {name}?"
  text="All that its database holds now is replaced, and lost for good. Its files stay as they are."
  action={{ name: "Restore", danger: true }}
>
  {#if settings.backups}
    <div>
      <Segments
        label="From"
        options={{ listed: "A listed backup", object: "An object in its bucket" }}
        bind:value={kind}
      />
    </div>
  {/if}
  {#if kind === "object" && settings.backups}
    <TextField
      label="The object's key"
      mono
      hint="In {addressOf({ ...settings.backups, prefix: "" })}, such as one that a deleted installation left."
      value={key}
      onchange={({ currentTarget }) => (key = currentTarget.value.trim())}
    />
  {:else}
    <div class="source">
      <SelectField
        label="Cluster"
        options={clusterNames().map((name) => ({ value: name, name }))}
        value={source.cluster}
        set={(cluster) => Object.assign(source, { cluster, installation: "", id: "" })}
      />
      <SelectField
        label="Installation"
        none={source.installation ? undefined : noneOf("installations")}
        options={offered.installations}
        value={source.installation}
        set={(installation = "") => Object.assign(source, { installation, id: "" })}
      />
      <SelectField
        label="Backup"
        none={source.id ? undefined : noneOf("backups")}
        options={offered.backups}
        value={source.id}
        set={(id = "") => (source.id = id)}
      />
    </div>
    <Failure
      title="The backups could not be listed"
      problem={listing.installations.problem ?? listing.backups.problem}
    />
  {/if}
</WorkDialog>

<style>
.source {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 2fr) minmax(0, 3fr);
  gap: 12px;
}
</style>
