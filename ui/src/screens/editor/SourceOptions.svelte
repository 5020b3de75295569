<!-- @component Where the machines get their programs and images: a bundle, a proxy, mirrors, and the CAs of those. -->
<script lang="ts">
import { untrack } from "svelte";
import { call, desktop } from "$lib/api/client";
import type { BundleSummary, Proxy as ProxySettings, Sources } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Failure from "$lib/components/Failure.svelte";
import FileField from "$lib/components/FileField.svelte";
import ListField from "$lib/components/ListField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Check, Export } from "$lib/icons";
import { Task } from "$lib/state/tasks.svelte";
import PasswordField from "../accounts/PasswordField.svelte";
import BundleFacts from "../sources/BundleFacts.svelte";
import SaveBundle from "../sources/SaveBundle.svelte";
import { mirrorsOf, wordsOf } from "../sources/words";
import { patched } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const { profile, problemAt } = $derived(session);
const sources: Sources = $derived(profile.sources ?? {});
const authorities = $derived(sources.authorities ?? []);
let open = $state(untrack(() => profile.sources !== undefined));
let saving = $state(false);
let verified = $state.raw<BundleSummary>();
let verifying = $state.raw(new Task());

const set = (change: Sources) => (profile.sources = patched(profile.sources, change));

function setBundle(bundle: string) {
  verifying = new Task();
  set({ bundle });
}

function setProxy(change: Partial<ProxySettings>) {
  set({ proxy: change.url === "" ? undefined : patched(sources.proxy, change) });
}

function setAuthority(index: number, path: string) {
  const kept = [...authorities.slice(0, index), path, ...authorities.slice(index + 1)].filter(Boolean);
  set({ authorities: kept.length > 0 ? kept : undefined });
}

const verify = (path: string) =>
  verifying.run(
    () => call("inspect_bundle", { path }),
    (summary) => (verified = { ...summary, path }),
  );
</script>

<section class="card padded stack">
  <div>
    <h2>Sources</h2>
    <p class="small muted">Unless you say otherwise, the machines download what they need from the internet.</p>
  </div>
  <Disclosure name="No internet, a proxy, mirrors or private CAs" bind:open>
    <FileField
      label="Bundle"
      placeholder="None"
      hint="One file with all that the cluster needs, which is sent to the machines through SSH."
      problem={problemAt("sources.bundle")}
      value={sources.bundle ?? ""}
      pick={desktop.pickBundle}
      settled={setBundle}
    />
    <ListField
      label="More images for a bundle"
      placeholder="None"
      hint="Those of your workloads. Add-ons bring their own."
      problem={problemAt("sources.images")}
      value={sources.images}
      set={(images) => set({ images })}
    />
    <div class="row">
      <Button icon={Export} onclick={() => (saving = true)}>Save a bundle…</Button>
      {#if sources.bundle}
        <Button icon={Check} busy={verifying.busy} onclick={() => verify(sources.bundle ?? "")}>Verify</Button>
      {/if}
    </div>
    <Failure problem={verifying.problem} />
    {#if verified && verified.path === sources.bundle && !verifying.problem}
      <BundleFacts summary={verified} />
    {/if}

    <TextField
      label="Proxy"
      mono
      placeholder="None"
      hint="Such as http://proxy.example:3128, for downloads, packages and images."
      problem={problemAt("sources.proxy.url")}
      value={sources.proxy?.url ?? ""}
      onchange={({ currentTarget }) => setProxy({ url: currentTarget.value.trim() })}
    />
    {#if sources.proxy}
      <div class="fields">
        <TextField
          label="Proxy's user"
          placeholder="None"
          problem={problemAt("sources.proxy.user")}
          value={sources.proxy.user ?? ""}
          onchange={({ currentTarget }) => setProxy({ user: currentTarget.value.trim() })}
        />
        <PasswordField
          label="Proxy's password"
          none="None"
          suggested="proxy"
          problem={problemAt("sources.proxy.credential")}
          value={sources.proxy.credential}
          set={(credential) => setProxy({ credential })}
        />
      </div>
      <ListField
        label="Reached without the proxy"
        placeholder="Only the cluster itself"
        hint="Names, domains and ranges, such as .corp.example. Nodes, pods, services and the API always are."
        problem={problemAt("sources.proxy.except")}
        value={sources.proxy.except}
        set={(except) => setProxy({ except })}
      />
    {/if}

    <ListField
      label="Registry mirrors"
      placeholder="None"
      hint="Each as registry=address, such as docker.io=https://mirror.example."
      problem={problemAt("sources.mirrors")}
      value={wordsOf(sources.mirrors)}
      set={(words) => set({ mirrors: mirrorsOf(words) })}
    />
    {#each [...authorities, ""] as path, index (`${index} ${path}`)}
      <FileField
        label={index === 0 ? "Private CA" : `Private CA ${index + 1}`}
        placeholder="None"
        hint={path ? undefined : "A certificate for the machines to trust, as PEM or DER."}
        problem={problemAt(`sources.authorities[${index}]`)}
        value={path}
        pick={desktop.pickAuthority}
        settled={(chosen) => setAuthority(index, chosen)}
      />
    {/each}
  </Disclosure>
</section>

{#if saving}
  <SaveBundle profile={session.snapshot()} use={setBundle} close={() => (saving = false)} />
{/if}
