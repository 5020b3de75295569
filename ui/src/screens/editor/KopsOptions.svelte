<!-- @component The profile's `kops`: where the state is kept, what applies it, and the workers' policies. -->
<script lang="ts">
import type { KopsSettings, TerraformProgram } from "$lib/api/generated";
import ListField from "$lib/components/ListField.svelte";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { patched } from "./draft";
import type { Session } from "./session.svelte";

let { session }: { session: Session } = $props();

const PROGRAMS: Record<TerraformProgram, string> = { opentofu: "OpenTofu", terraform: "Terraform" };

const { profile, problemAt } = $derived(session);
const set = (change: KopsSettings) => (profile.kops = patched(profile.kops, change));
</script>

<section class="card padded stack">
  <div>
    <h2>kOps</h2>
    <p class="small muted">Slipway runs the programs that are on your PATH, or downloads and verifies them.</p>
  </div>
  <div class="fields">
    <TextField
      label="State store"
      mono
      placeholder="A bucket that Slipway makes"
      hint="Or one of yours, as s3://BUCKET/FOLDER. It cannot be changed later."
      disabled={session.exists}
      value={profile.kops?.state ?? ""}
      problem={problemAt("kops.state")}
      onchange={({ currentTarget }) => set({ state: currentTarget.value.trim() })}
    />
    <SelectField
      label="Applied by"
      disabled={session.exists}
      none={session.exists ? "As it is" : "Automatic"}
      hint={profile.kops?.program || session.exists ? undefined : "OpenTofu, or Terraform if only that is installed."}
      options={Object.entries(PROGRAMS).map(([value, name]) => ({ value, name }))}
      value={profile.kops?.program}
      problem={problemAt("kops.program")}
      set={(program) => set({ program: program as TerraformProgram | undefined })}
    />
    <ListField
      label="Workers' IAM policies"
      placeholder="Only kOps's own"
      hint="The ARNs of managed policies to attach to the workers' role."
      value={profile.kops?.nodePolicies}
      problem={problemAt("kops.nodePolicies")}
      set={(nodePolicies) => set({ nodePolicies })}
    />
  </div>
</section>
