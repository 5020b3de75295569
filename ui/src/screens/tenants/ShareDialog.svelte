<!-- @component Issues a tenant's kubeconfig to someone else. It goes straight to a file, and never through the web view. -->
<script lang="ts">
import { desktop } from "$lib/api/client";
import Command from "$lib/components/Command.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import NumberField from "$lib/components/NumberField.svelte";
import TextField from "$lib/components/TextField.svelte";
import { commandLine } from "$lib/format";
import { Warning } from "$lib/icons";
import { note } from "$lib/state/prompts.svelte";
import { Task } from "$lib/state/tasks.svelte";

let { name, close }: { name: string; close: () => void } = $props();

const saving = new Task();
let typed = $state("");
let days = $state<number>();
const user = $derived(typed.trim());
const flags = $derived(["--user", user || "NAME", ...(days ? ["--days", `${days}`] : [])]);

function saved(path: string | null) {
  if (!path) return;
  note(`Saved the kubeconfig of ${user} as ${path}.`);
  close();
}

const run = () => saving.run(() => desktop.exportIssuedKubeconfig(name, { user, days: days ?? null }), saved);
</script>

<Modal
  wide
  title="Share {name}"
  text="They get a certificate of their own. It makes them an administrator of this cluster, and of nothing in its host."
  {close}
  action={{ name: "Save kubeconfig…", run, busy: saving.busy, disabled: !user }}
>
  <div class="fields">
    <TextField label="Who it is for" hint="The name that the cluster knows them by." bind:value={typed} />
    <NumberField
      label="Days that it works"
      least={1}
      usual="As the cluster's certificates"
      value={days}
      set={(amount) => (days = amount)}
    />
  </div>
  <Notice tone="warn" icon={Warning}>It cannot be revoked by itself, so keep its life short.</Notice>
  <Failure title="No kubeconfig was saved" problem={saving.problem} />
  <Command command={commandLine("slipway", "share", name, ...flags)} />
</Modal>
