<!-- @component The draft's add-ons: presets to tick, and whatever else is added from the catalogue. -->
<script lang="ts">
import { call } from "$lib/api/client";
import type { Problem, Profile } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import Button from "$lib/components/Button.svelte";
import Failure from "$lib/components/Failure.svelte";
import Modal from "$lib/components/Modal.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import Prose from "$lib/components/Prose.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import { Add, Close, Failed } from "$lib/icons";
import AddOwn from "../addons/AddOwn.svelte";
import Badge from "../addons/Badge.svelte";
import type { Catalogue } from "../addons/catalogue.svelte";
import Dialogs from "../addons/Dialogs.svelte";
import { named, withAddon, withoutAddon, withoutFolder } from "../addons/entries";
import Shelves from "../addons/Shelves.svelte";
import type { Session } from "./session.svelte";

let { session, catalogue }: { session: Session; catalogue: Catalogue } = $props();

const presets = $derived(catalogue.offers.filter(({ category, retired }) => category === "preset" && !retired));
const listed = $derived(catalogue.listed.map(({ name }) => name));
const whereNeeded = $derived(presets.filter(({ name }) => listed.includes(name)).flatMap(({ mayNeed }) => mayNeed));
/** A preset is shown as its tick, unless it has more to set. */
const rows = $derived(
  [...new Set([...catalogue.present, ...whereNeeded])].filter(
    (name) => !presets.some((preset) => preset.name === name && preset.options.length === 0),
  ),
);
let browsing = $state(false);
let search = $state("");
let problems = $state.raw<Problem[]>([]);

$effect(() => {
  const profile = session.snapshot();
  let current = true;
  void call("addon_problems", { profile })
    .catch((error) => [asProblem(error)])
    .then((found) => {
      if (current) problems = found.map((problem) => named(problem, profile));
    });
  return () => (current = false);
});

function take({ addons, catalogues }: Profile) {
  Object.assign(session.profile, { addons, catalogues });
}

const remove = (name: string) => take(withoutAddon(session.snapshot(), name));

function browse() {
  search = "";
  browsing = true;
}
</script>

<section class="card padded stack" aria-label="Add-ons">
  <div class="row">
    <div class="grow">
      <h2>Add-ons</h2>
      <p class="small muted">Installed once the nodes are ready. They can be changed at any time.</p>
    </div>
    <AddOwn {catalogue} {browse} />
    <Button icon={Add} onclick={browse}>Catalogue…</Button>
  </div>
  <Failure title="The catalogue could not be read" problem={catalogue.live.problem} retry={catalogue.live.refresh} />
  {#if presets.length > 0}
    <div class="presets">
      {#each presets as preset (preset.name)}
        {const { name, title, purpose } = $derived(preset)}
        <label class="card preset">
          <input
            type="checkbox"
            aria-label={title}
            bind:checked={
              () => listed.includes(name),
              (on) => (on ? take(withAddon(session.snapshot(), { name }, name, catalogue.newFolderOf(preset))) : remove(name))
            }
          >
          <span class="grow"
            ><strong>{title}</strong><span class="small muted wrap"><Prose text={purpose} /></span></span
          >
        </label>
      {/each}
    </div>
  {/if}
  {#if rows.length > 0}
    <ul class="card divided">
      {#each rows as name (name)}
        {const offer = $derived(catalogue.offerOf(name))}
        {const title = $derived(offer?.title ?? name)}
        {const entry = $derived(catalogue.listed.find((addon) => addon.name === name))}
        {const needers = $derived(catalogue.present.filter((other) => catalogue.offerOf(other)?.needs.includes(name)))}
        <li class="row">
          <Badge {offer} />
          <div class="grow">
            <strong>{title}</strong>
            <p class="small faint clip">
              {entry
                ? (entry.chart ?? entry.manifest ?? offer?.purpose.replaceAll("`", ""))
                : needers.length > 0
                  ? `Comes with ${needers.map(catalogue.titleOf).join(", ")}`
                  : "Comes with a preset, where it is needed"}
            </p>
          </div>
          {#if !offer || offer.isChart || offer.options.length > 0}
            <Button compact aria-label="Change {title}" onclick={() => catalogue.open(name)}>Change…</Button>
          {/if}
          <span class="end">
            {#if entry}
              <Button kind="quiet" icon={Close} label="Remove {title}" onclick={() => remove(name)} />
            {/if}
          </span>
        </li>
      {/each}
    </ul>
  {/if}
  {#if problems.length > 0 && !catalogue.live.problem}
    <Notice tone="bad" icon={Failed}><ProblemList {problems} /></Notice>
  {/if}
</section>

{#if browsing}
  <Modal vast title="Add-on catalogue" dismiss="Done" close={() => (browsing = false)}>
    <div class="row"><SearchBox label="Search add-ons" bind:value={search} /></div>
    <div class="shelves">
      <Shelves {catalogue} bind:search unlist={(folder) => take(withoutFolder(session.snapshot(), folder))} />
    </div>
  </Modal>
{/if}
<Dialogs {catalogue} profile={session.snapshot()} drafted={take} />

<style>
.presets {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(170px, 1fr));
  gap: 8px;
}
.preset {
  display: flex;
  gap: 8px;
  padding: 10px 12px;
  cursor: pointer;
}
.preset:is(:hover, :has(:checked)) {
  border-color: var(--accent);
}
.preset input {
  margin-top: 3px;
}
.preset > span {
  display: flex;
  flex-direction: column;
}
li {
  gap: 10px;
  padding: 7px 6px 7px 10px;
  line-height: 1.35;
}
.end {
  display: flex;
  flex: none;
  width: 28px;
  margin-left: -6px;
}
.shelves {
  --gutter: 20px;
  display: flex;
  height: calc(80vh - 180px);
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: 8px;
  background: var(--page);
}
</style>
