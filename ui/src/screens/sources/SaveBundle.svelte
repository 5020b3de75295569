<!-- @component Saves a profile's bundle, and shows how far that is. Closing it stops the work. -->
<script lang="ts">
import { onDestroy } from "svelte";
import { type BundleProgress, type BundleRequest, desktop } from "$lib/api/client";
import type { Architecture, BundleSummary, Profile } from "$lib/api/generated";
import Command from "$lib/components/Command.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Failure from "$lib/components/Failure.svelte";
import FileField from "$lib/components/FileField.svelte";
import ListField from "$lib/components/ListField.svelte";
import Modal from "$lib/components/Modal.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { bytes } from "$lib/format";
import { Task } from "$lib/state/tasks.svelte";
import BundleFacts from "./BundleFacts.svelte";
import { commandOf } from "./words";

/** `use` hears the saved file's path, if the user wants to install from it. */
let { profile, use, close }: { profile: Profile; use: (path: string) => void; close: () => void } = $props();

const PROCESSORS = ["amd64", "arm64", "amd64 and arm64"].map((name) => ({ value: name, name }));
let processors = $state("amd64");
let releases = $state.raw<string[]>();
let folder = $state("");
let skipImages = $state.raw<string[]>();
let computer = $state("");
const request: BundleRequest = $derived({
  architectures: processors.split(" and ") as Architecture[],
  releases: releases ?? [],
  packages: folder.trim() ? [folder.trim()] : [],
  skipImages: skipImages ?? [],
  computer: computer.trim() || null,
});

const saving = new Task();
let progress = $state.raw<BundleProgress>();
let saved = $state.raw<BundleSummary | null>(null);

function save() {
  progress = undefined;
  void saving.run(
    () => desktop.saveBundle(profile, request, (now) => (progress = now)),
    (summary) => (saved = summary),
  );
}

function install() {
  if (saved) use(saved.path);
  close();
}

onDestroy(() => {
  if (saving.busy) void desktop.stopSavingBundle();
});
</script>

<Modal
  title="Save a bundle for {profile.name}"
  text="One verified file with its programs, images and add-ons, for machines and computers with no internet."
  wide
  {close}
  dismiss={saved ? "Close" : undefined}
  action={saved ? { name: "Install from it", run: install } : { name: "Save…", run: save, busy: saving.busy }}
>
  {#if saved}
    <p class="mono wrap">{saved.path}</p>
    <BundleFacts summary={saved} />
  {:else if saving.busy && progress}
    <progress aria-label="Saving the bundle" max={progress.total || 1} value={progress.done}></progress>
    <p class="small muted wrap">{bytes(progress.bytes)} so far. <span class="mono">{progress.item}</span></p>
  {:else}
    <Failure title="No bundle was saved" problem={saving.problem} />
    <div class="fields">
      <SelectField
        label="The machines' processors"
        options={PROCESSORS}
        value={processors}
        set={(chosen) => (processors = chosen ?? processors)}
      />
      <ListField
        label="More releases of Kubernetes"
        placeholder="None"
        hint="To upgrade to, besides the profile's."
        value={releases}
        set={(words) => (releases = words)}
      />
    </div>
    <FileField
      label="Folder of packages"
      placeholder="None"
      hint=".deb or .rpm files of what the machines lack, such as HAProxy. The plan names any that are missing."
      bind:value={folder}
      pick={desktop.pickPackages}
    />
    <Disclosure name="More">
      <ListField
        label="Add-ons' images to leave out"
        placeholder="None"
        hint="How their names start, such as registry.corp.example/."
        value={skipImages}
        set={(words) => (skipImages = words)}
      />
      <TextField
        label="The computer that will use it"
        mono
        placeholder="One like this"
        hint="Such as darwin-arm64 or windows-amd64, for its Helm."
        bind:value={computer}
      />
    </Disclosure>
    <Command command={commandOf(profile.name, request)} />
  {/if}
</Modal>
