<!-- @component The dialog for whatever has been asked of an installation. -->
<script lang="ts" module>
import type { Installation } from "$lib/api/generated";

export type Asked =
  | { kind: "create" }
  | { kind: "delete"; name: string }
  | { kind: "restore"; installation: Installation; backup?: string }
  | {
      kind: "edit" | "set-up-backups" | "mend" | "hibernate" | "wake" | "secrets" | "mmctl" | "job" | "backup";
      installation: Installation;
    };
</script>

<script lang="ts">
import type { InstallationOffer } from "$lib/api/generated";
import TextField from "$lib/components/TextField.svelte";
import { draftOf, requestOf } from "./draft";
import JobDialog from "./JobDialog.svelte";
import MmctlDialog from "./MmctlDialog.svelte";
import RestoreDialog from "./RestoreDialog.svelte";
import SecretsDialog from "./SecretsDialog.svelte";
import SettingsDialog from "./SettingsDialog.svelte";
import WorkDialog from "./WorkDialog.svelte";

type Props = { cluster: string; asked: Asked; offer: InstallationOffer; close: () => void };
let { cluster, asked, offer, close }: Props = $props();

const PLAIN = {
  hibernate: ["Hibernate", "Its pods stop, and nobody can use it until it is woken. Its database and files are kept."],
  wake: ["Wake", "Its pods start again, with all that it held."],
  backup: ["Back up", "Its database is dumped to its bucket. Uploaded files are not in the backup."],
} as const;

let typed = $state("");
</script>

{#if asked.kind === "create"}
  <SettingsDialog on={cluster} {offer} {close} />
{:else if asked.kind === "delete"}
  <WorkDialog
    {cluster}
    name={asked.name}
    task={{ kind: "delete" }}
    title="Delete {asked.name}?"
    text="Its namespace goes, with its secrets, its list of backups, and any volume or database in it. That is lost for good. A database or a bucket outside the cluster is left as it is."
    action={{ name: "Delete installation", danger: true, disabled: typed.trim() !== asked.name }}
    {close}
  >
    <TextField label="Type {asked.name} to confirm" bind:value={typed} />
  </WorkDialog>
{:else}
  {const { installation } = $derived(asked)}
  {const { name, settings } = $derived(installation)}
  {#if asked.kind === "edit" || asked.kind === "set-up-backups"}
    <SettingsDialog on={cluster} {offer} existing={installation} forBackups={asked.kind !== "edit"} {close} />
  {:else if asked.kind === "mend"}
    <WorkDialog
      {cluster}
      {name}
      task={{ kind: "update", ...requestOf(draftOf(settings)) }}
      before={settings}
      title="Bring {name} in line with its settings?"
      text="What was changed outside Slipway is undone, and what is missing is made."
      action={{ name: "Apply changes" }}
      {close}
    />
  {:else if asked.kind === "secrets"}
    <SecretsDialog {cluster} {installation} {close} />
  {:else if asked.kind === "mmctl"}
    <MmctlDialog {cluster} {name} {close} />
  {:else if asked.kind === "job"}
    <JobDialog {cluster} {name} {close} />
  {:else if asked.kind === "restore"}
    <RestoreDialog {cluster} {installation} backup={asked.backup} {close} />
  {:else}
    {const [verb, text] = $derived(PLAIN[asked.kind])}
    <WorkDialog
      {cluster}
      {name}
      task={{ kind: asked.kind }}
      title="{verb} {name}?"
      {text}
      action={{ name: verb }}
      {close}
    />
  {/if}
{/if}
