<!-- @component An add-on's icon, which is that of its category. -->
<script lang="ts">
import type { AddonOffer } from "$lib/api/generated";
import { Package } from "$lib/icons";
import { ICONS } from "./looks";

let { offer, lit = false }: { offer: AddonOffer | undefined; lit?: boolean } = $props();

const Glyph = $derived(offer ? ICONS[offer.category] : Package);
</script>

<span class="emblem" data-tone={lit ? "busy" : "plain"}><Glyph /></span>
