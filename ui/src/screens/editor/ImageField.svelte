<!-- @component A pool's image: one that the cloud lists, or any other by its name or id. -->
<script lang="ts">
import type { Pool } from "$lib/api/generated";
import { isDelegated } from "$lib/backends";
import SelectField from "$lib/components/SelectField.svelte";
import TextField from "$lib/components/TextField.svelte";
import type { Session } from "./session.svelte";
import { imagesFor } from "./sizes";

/** `needed`: the backend has no image of its own choice, and a distribution's plain one will not do. */
let { session, pool, needed = false }: { session: Session; pool: Pool; needed?: boolean } = $props();

const OTHER = " other";

const { offers, backend } = $derived(session);
const former = $derived(session.formerOf(pool));
const images = $derived.by(() => {
  const catalogue = offers.catalogue(pool).value;
  if (!catalogue) return [];
  const usable = needed ? catalogue.images.filter(({ family }) => !family) : catalogue.images;
  return imagesFor({ ...catalogue, images: usable }, offers.size(pool));
});
const usual = $derived.by(() => {
  if (former && !former.image) return "As it is";
  if (isDelegated(backend)) return `${backend.title}'s choice`;
  return images.some(({ value }) => value === "ubuntu-24.04") ? "Newest Ubuntu 24.04" : "Slipway's choice";
});
const field = $derived(
  needed
    ? {
        label: `Image of ${pool.name}`,
        hint: pool.image ? undefined : session.problemAt(session.pathOf(pool, "image"))?.cause,
      }
    : { label: "Image" },
);
let typing = $state(false);

function set(image: string | undefined) {
  typing = image === OTHER;
  if (typing) return;
  pool.image = image;
  if (needed) for (const other of session.profile.pools) other.image ??= image;
}
</script>

{#if typing || images.length === 0}
  <TextField
    {...field}
    mono
    placeholder={needed ? "Its name or id" : usual}
    value={pool.image ?? ""}
    onchange={({ currentTarget }) => set(currentTarget.value.trim() || undefined)}
    {@attach (input) => (typing ? input.focus() : undefined)}
  />
{:else}
  <SelectField
    {...field}
    none={needed ? undefined : usual}
    value={pool.image}
    options={[...images, { value: OTHER, name: "Another, by its name or id…" }]}
    {set}
  />
{/if}
