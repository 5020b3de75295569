<!-- @component The profile's `eks`: who else may use the cluster, and whether it gets EBS storage. -->
<script lang="ts">
import type { AccessEntry, AccessPolicy, EksSettings } from "$lib/api/generated";
import Button from "$lib/components/Button.svelte";
import ListField from "$lib/components/ListField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { Add, Close } from "$lib/icons";
import { patched } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const POLICIES: Record<AccessPolicy, string> = {
  view: "View",
  edit: "Edit",
  admin: "Admin",
  "cluster-admin": "Cluster admin",
};

const { profile, problemAt } = $derived(session);
const entries = $derived(profile.eks?.access ?? []);
const storage = $derived(profile.eks?.storage !== false);

const set = (change: EksSettings) => (profile.eks = patched(profile.eks, change));
const setEntries = (all: AccessEntry[]) => set({ access: all.length > 0 ? all : undefined });

function setPolicy(entry: AccessEntry, policy: AccessPolicy | undefined) {
  entry.policy = policy;
  if (!policy) entry.namespaces = undefined;
}
</script>

<section class="card divided" aria-label="EKS">
  <div class="padded stack">
    <div class="row">
      <div class="grow">
        <h2>Access</h2>
        <p class="small muted">The account's own identity is an administrator. Add the other IAM users and roles.</p>
      </div>
      <Button icon={Add} onclick={() => setEntries([...entries, { principal: "", policy: "view" }])}>Add access</Button>
    </div>
    {#each entries as entry, index (entry)}
      {const path = $derived(`eks.access[${index}]`)}
      <div class="card stack entry">
        <div class="who">
          <TextField
            label="IAM user or role"
            mono
            placeholder="arn:aws:iam::123456789012:role/ops"
            value={entry.principal}
            problem={entry.principal ? problemAt(`${path}.principal`) : undefined}
            onchange={({ currentTarget }) => (entry.principal = currentTarget.value.trim())}
          />
          <Button
            kind="quiet"
            icon={Close}
            label="Remove this access"
            onclick={() => setEntries(entries.toSpliced(index, 1))}
          />
        </div>
        <div class="fields">
          <SelectField
            label="Policy"
            none="Only that of its groups"
            options={Object.entries(POLICIES).map(([value, name]) => ({ value, name }))}
            value={entry.policy}
            problem={session.problems.find(({ subject }) => subject === path)}
            set={(policy) => setPolicy(entry, policy as AccessPolicy | undefined)}
          />
          <ListField
            label="Namespaces"
            placeholder="All"
            disabled={!entry.policy}
            value={entry.namespaces}
            problem={problemAt(`${path}.namespaces`)}
            set={(namespaces) => (entry.namespaces = namespaces)}
          />
          <ListField
            label="Kubernetes groups"
            placeholder="None"
            value={entry.groups}
            problem={problemAt(`${path}.groups`)}
            set={(groups) => (entry.groups = groups)}
          />
        </div>
      </div>
    {/each}
  </div>
  <div class="padded row">
    <div class="grow">
      <h2>EBS storage</h2>
      <p class="small muted">
        The EBS driver, with an identity of its own and a default storage class. AWS bills its volumes.
      </p>
    </div>
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label="EBS storage"
      aria-checked={storage}
      onclick={() => set({ storage: storage ? false : undefined })}
    ></button>
  </div>
</section>

<style>
.entry {
  gap: 8px;
  padding: 10px 12px 12px;
}
.who {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: start;
  gap: 12px;
}
.who > :global(.button) {
  margin: 23px -6px 0;
}
</style>
