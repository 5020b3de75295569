<!-- @component The profile's `nested`: a tenant's control plane, its share of the host, and its images. -->
<script lang="ts">
import { untrack } from "svelte";
import type { Allowance, NestedSettings, SyncerPlace, Templates, TenantAccess, TenantQuota } from "$lib/api/generated";
import CheckField from "$lib/components/CheckField.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Failure from "$lib/components/Failure.svelte";
import ListField from "$lib/components/ListField.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { ACCESS, SYNCER } from "../tenants/words";
import { patched, toggled } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const ALLOWANCES: [Allowance, string, string][] = [
  ["privileged", "Privileged pods and host paths", "Each is root on a node, and so over every other tenant."],
  ["tolerations", "Tainted nodes", "Such as the host's control planes."],
  ["node-ports", "Node ports", "They open a port on every node of the host."],
  ["load-balancers", "Load balancers", "The host's cloud bills for them."],
];
const IMAGES: [keyof Templates, string][] = [
  ["etcd", "etcd"],
  ["apiServer", "API server"],
  ["controllerManager", "Controller manager"],
  ["dns", "CoreDNS"],
  ["cleaner", "Cleaner of etcd's folder"],
];

const { profile, problemAt } = $derived(session);
const settings = $derived(profile.nested ?? {});
// Only at first: clearing the last one must not close the form.
const hasOwnImages = untrack(() => IMAGES.some(([component]) => settings.templates?.[component]));

const set = (change: NestedSettings) => (profile.nested = patched(profile.nested, change));
const optionsOf = (names: Record<string, string>) => Object.entries(names).map(([value, name]) => ({ value, name }));

function setImage(component: keyof Templates, image: string) {
  set({ templates: patched(settings.templates, { [component]: patched(settings.templates?.[component], { image }) }) });
}
</script>

{#snippet quota(label: string, key: keyof TenantQuota, usual: number | string = "No limit")}
  <NumberField
    {label}
    {usual}
    value={settings.quota?.[key]}
    problem={problemAt(`nested.quota.${key}`)}
    set={(most) => set({ quota: patched(settings.quota, { [key]: most }) })}
  />
{/snippet}

{#snippet image(component: keyof Templates, label: string, placeholder: string, hint?: string)}
  <TextField
    {label}
    {placeholder}
    {hint}
    mono
    value={settings.templates?.[component]?.image ?? ""}
    problem={problemAt(`nested.templates.${component}`)}
    onchange={({ currentTarget }) => setImage(component, currentTarget.value.trim())}
  />
{/snippet}

<section class="card padded stack" aria-label="In the host">
  <div>
    <h2>In the host</h2>
    <p class="small muted">etcd, the API server and the controller manager run there as pods.</p>
  </div>
  <div class="pairs">
    <SelectField
      label="Replicas"
      none="One"
      options={[{ value: "3", name: "Three" }]}
      hint="It cannot be changed later."
      disabled={session.exists}
      value={settings.replicas === 1 ? undefined : settings.replicas?.toString()}
      problem={problemAt("nested.replicas")}
      set={(replicas) => set({ replicas: replicas ? Number(replicas) : undefined })}
    />
    <SelectField
      label="Reached by"
      none="Automatic"
      options={optionsOf(ACCESS)}
      hint="Sharing it needs a node port or a balancer."
      value={settings.access}
      problem={problemAt("nested.access")}
      set={(access) => set({ access: access as TenantAccess | undefined })}
    />
    <TextField
      label="Storage class for etcd"
      mono
      placeholder="The host's default"
      hint="With no class, its data is in a folder on a node."
      disabled={session.exists}
      value={settings.storageClass ?? ""}
      problem={problemAt("nested.storageClass")}
      onchange={({ currentTarget }) => set({ storageClass: currentTarget.value.trim() })}
    />
    <NumberField
      label="GiB for each etcd member"
      least={1}
      usual={5}
      disabled={session.exists}
      value={settings.disk}
      problem={problemAt("nested.disk")}
      set={(disk) => set({ disk })}
    />
    <SelectField
      label="Syncer"
      none="Automatic"
      options={optionsOf(SYNCER)}
      hint="It runs the tenant's pods on the host's nodes."
      value={settings.syncer}
      problem={problemAt("nested.syncer")}
      set={(syncer) => set({ syncer: syncer as SyncerPlace | undefined })}
    />
    {@render image(
      "syncer",
      "Syncer's image",
      "Loaded over SSH, where that works",
      "Elsewhere, push what `slipway sync --write-image` makes.",
    )}
    <NumberField
      label="Days that certificates last"
      least={1}
      usual={365}
      value={settings.certificateDays}
      problem={problemAt("nested.certificateDays")}
      set={(certificateDays) => set({ certificateDays })}
    />
  </div>
  <Disclosure name="Other images" open={hasOwnImages}>
    <div class="pairs">
      {#each IMAGES as [component, label] (component)}
        {@render image(component, label, "Upstream's")}
      {/each}
    </div>
    <p class="small faint">
      <code>{"{version}"}</code> stands for the Kubernetes release. Flags and patches are set with Edit as YAML.
    </p>
  </Disclosure>
  <Failure problem={session.problems.find(({ subject }) => subject === "nested")} />
</section>

<section class="card padded stack" aria-label="Isolation">
  <div>
    <h2>Isolation</h2>
    <p class="small muted">How much of the host the tenant may take, and what it may use beyond ordinary pods.</p>
  </div>
  <div class="fields">
    {@render quota("Pods", "pods", 200)}
    {@render quota("Cores", "cores")}
    {@render quota("GiB of memory", "memory")}
    {@render quota("GiB of claims", "storage")}
  </div>
  <div class="pairs">
    {#each ALLOWANCES as [allowance, label, hint] (allowance)}
      <CheckField
        {label}
        {hint}
        bind:checked={
          () => settings.allow?.includes(allowance) ?? false,
          (on) => set({ allow: toggled(settings.allow, allowance, on) })
        }
      />
    {/each}
  </div>
  <ListField
    label="Annotations that reach the host"
    placeholder="None"
    hint="Prefixes such as prometheus.io/. The host's add-ons obey them."
    value={settings.annotations}
    problem={problemAt("nested.annotations")}
    set={(annotations) => set({ annotations })}
  />
</section>
