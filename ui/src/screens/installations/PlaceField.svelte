<!-- @component The cluster for a new installation, and the one with the most room if that is another. -->
<script lang="ts">
import { untrack } from "svelte";
import { call } from "$lib/api/client";
import SelectField from "$lib/components/SelectField.svelte";
import { Live } from "$lib/state/live.svelte";
import { amountOf } from "./words";

let { cluster = $bindable(), size }: { cluster: string; size: string } = $props();

const places = new Live(async () => {
  for (;;) {
    const asked = size;
    const found = await call("installation_places", { size: asked });
    if (asked === size) return found;
  }
});
$effect(() => {
  void size;
  void untrack(places.refresh);
});

const best = $derived(places.value?.find(({ fits }) => fits)?.cluster);
const place = $derived(places.value?.find((each) => each.cluster === cluster));
const hint = $derived.by(() => {
  if (places.problem) return `The clusters' room could not be read. ${places.problem.cause}`;
  if (!place) return "Looking for room…";
  const standing = place.problem?.cause ?? (place.free ? `${amountOf(place.free)} are free.` : "");
  return best && best !== cluster ? `${standing} ${best} has the most room.` : standing;
});
</script>

<SelectField
  label="Cluster"
  {hint}
  options={places.value?.map(({ cluster, fits }) => ({
    value: cluster,
    name: `${cluster}${cluster === best ? " (suggested)" : fits ? "" : " (does not fit)"}`,
  })) ?? []}
  value={cluster}
  set={(chosen) => (cluster = chosen ?? cluster)}
/>
