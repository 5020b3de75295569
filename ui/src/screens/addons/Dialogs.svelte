<!-- @component What has been opened from the catalogue: an add-on's form, or why it cannot be added. -->
<script lang="ts">
import type { Profile } from "$lib/api/generated";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import Prose from "$lib/components/Prose.svelte";
import { Warning } from "$lib/icons";
import About from "./About.svelte";
import AddonDialog from "./AddonDialog.svelte";
import type { Catalogue } from "./catalogue.svelte";

type Props = { catalogue: Catalogue; profile: Profile; drafted?: (profile: Profile) => void };
let { catalogue, profile, drafted }: Props = $props();
</script>

<!-- A keyed list of one: each add-on gets a form of its own. -->
{#each [catalogue.opened ?? []].flat() as opened (opened)}
  {const { offer, former } = opened}
  {const obstacle = $derived(offer && !former ? catalogue.obstacleTo(offer) : undefined)}
  {#if offer && obstacle && !obstacle.warns}
    {const successor = offer.retired?.successor}
    <Modal
      title={offer.title}
      text={offer.purpose}
      dismiss="Close"
      close={catalogue.close}
      action={successor
        ? { name: `Go to ${catalogue.titleOf(successor)}`, run: () => catalogue.open(successor) }
        : undefined}
    >
      <Notice tone="warn" icon={Warning} title={successor ? "It is retired" : "It cannot be added here"}>
        <p><Prose text={obstacle.why} /></p>
      </Notice>
      <About {offer} {catalogue} />
    </Modal>
  {:else}
    <AddonDialog {opened} {profile} {catalogue} {drafted} />
  {/if}
{/each}
