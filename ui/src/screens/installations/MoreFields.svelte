<!-- @component The settings of an installation that most people leave as they are. -->
<script lang="ts">
import type { InstallationSettings } from "$lib/api/generated";
import CheckField from "$lib/components/CheckField.svelte";
import Amount from "./Amount.svelte";
import type { Faults } from "./faults.svelte";
import Line from "./Line.svelte";

type Props = { settings: InstallationSettings; faults: Faults; usual: InstallationSettings };
let { settings = $bindable(), faults, usual }: Props = $props();
</script>

<div class="pairs">
  <Line {faults} path="ingressClass" label="Ingress class" bind:value={settings.ingressClass} />
  <Amount
    {faults}
    path="slo"
    label="Availability target, in per cent"
    placeholder="None"
    hint="Of API requests, such as 99.5. It needs the add-on Sloth."
    fractions
    most={100}
    value={settings.slo}
    set={(slo) => (settings.slo = slo)}
  />
  <Line
    {faults}
    path="issuer"
    label="Certificate issuer"
    placeholder="None"
    hint="A ClusterIssuer of cert-manager."
    bind:value={() => settings.issuer ?? "", (issuer) => (settings.issuer = issuer || null)}
  />
  <Line
    {faults}
    path="tlsSecret"
    label="Secret with the certificate"
    placeholder="None"
    hint="In the installation's namespace."
    bind:value={() => settings.tlsSecret ?? "", (secret) => (settings.tlsSecret = secret || null)}
  />
</div>
<CheckField
  label="Network policies"
  hint="They limit what can reach its pods, on a pod network that enforces them."
  bind:checked={settings.networkPolicies}
/>
<div class="pairs">
  <Line {faults} path="image" label="Mattermost's image" bind:value={settings.image} />
  <Line
    {faults}
    path="helpers.postgresImage"
    label="Image that dumps and restores"
    bind:value={settings.helpers.postgresImage}
  />
  <Line {faults} path="helpers.rcloneImage" label="Image that moves dumps" bind:value={settings.helpers.rcloneImage} />
  <Line
    {faults}
    path="helpers.nginxImage"
    label="Image that answers in hibernation"
    bind:value={settings.helpers.nginxImage}
  />
  <Amount
    {faults}
    path="ndots"
    label="The resolver's ndots"
    placeholder={String(usual.ndots)}
    most={15}
    value={settings.ndots}
    set={(ndots) => (settings.ndots = ndots ?? usual.ndots)}
  />
  <Amount
    {faults}
    path="helpers.keepJobsSeconds"
    label="Seconds to keep a Job that has ended"
    placeholder="Until it is deleted"
    most={2 ** 31 - 1}
    value={settings.helpers.keepJobsSeconds}
    set={(seconds) => (settings.helpers.keepJobsSeconds = seconds)}
  />
</div>
