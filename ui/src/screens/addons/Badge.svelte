<!-- @component An add-on's icon, which is that of its category. -->
<script lang="ts">
import type { AddonOffer } from "$lib/api/generated";
import { Package } from "$lib/icons";
import { ICONS } from "./looks";

let { offer, lit = false }: { offer: AddonOffer | undefined; lit?: boolean } = $props();

const Glyph = $derived(offer ? ICONS[offer.category] : Package);
</script>

<span class="badge" data-tone={lit ? "busy" : "plain"}><Glyph /></span>

<style>
.badge {
  display: grid;
  flex: none;
  place-items: center;
  width: 30px;
  height: 30px;
  border: 1px solid var(--edge);
  border-radius: 8px;
  background: var(--tint);
  color: var(--tone);
}
</style>
