<!-- @component A lane for each machine and each cloud region, with its steps as bars on one time axis. Dashed bars are still to come. -->
<script lang="ts">
import { VList } from "virtua/svelte";
import Status from "$lib/components/Status.svelte";
import { duration } from "$lib/format";
import { arrowKeys } from "$lib/keyboard";
import { nounOf } from "$lib/plan";
import { STEP } from "$lib/status";
import { labelOf, type Timeline } from "./timeline";

type Props = { timeline: Timeline; running: boolean; selected: string | null; select: (key: string) => void };
let { timeline, running, selected, select }: Props = $props();

const ROW = 22;
const PADDING = 6;

let trackWidth = $state(800);
const share = (time: number) => `${(100 * time) / timeline.span}%`;
const pixels = (time: number) => (trackWidth * time) / timeline.span;
const heightOf = (rows: number) => rows * ROW + 2 * PADDING;
const height = $derived(timeline.lanes.reduce((sum, lane) => sum + heightOf(lane.rows), 0));
const heading = $derived.by(() => {
  const nouns = new Set(timeline.lanes.map(({ name }) => nounOf(name)));
  if (nouns.has("pool") || nouns.has("group")) return "Part of the cluster";
  return nouns.has("region") ? "Region or machine" : "Machine";
});
/** Room for the longest name, within reason: a cloud machine's holds its cluster's and its pool's. */
const longest = $derived(timeline.lanes.reduce((most, { name }) => Math.max(most, name.length), 0));
const nameWidth = $derived(Math.min(320, Math.max(190, Math.ceil(longest * 7.3) + 96)));
</script>

<section
  class="card"
  aria-label="Steps by machine"
  style:flex-basis="{height + 31}px"
  style:--name-width="{nameWidth}px"
  {@attach arrowKeys(".bar")}
>
  <div class="axis small faint figures">
    <span class="name">{heading}</span>
    <div class="track" bind:clientWidth={trackWidth}>
      {#each timeline.ticks.filter((tick) => pixels(timeline.span - tick) > 40) as tick}
        <span class="tick" style:left={share(tick)}>{duration(tick)}</span>
      {/each}
    </div>
  </div>
  <div class="list">
    <VList data={timeline.lanes} getKey={(lane) => lane.name}>
      {#snippet children(lane)}
        <article class="lane" aria-label={lane.name} style:height="{heightOf(lane.rows)}px">
          <div class="row name">
            <Status look={STEP[lane.state]} iconOnly />
            <code class="grow clip" title={lane.name}>{lane.name}</code>
            <span class="small faint figures">{lane.done}/{lane.total}</span>
          </div>
          <div class="track">
            {#each timeline.ticks as tick}
              <span class="rule" style:left={share(tick)}></span>
            {/each}
            {#if running}
              <span class="rule now" style:left={share(timeline.elapsed)}></span>
            {/if}
            {#each lane.bars as { step, start, end, row }, index (step.key)}
              {const look = $derived(STEP[step.state])}
              {const next = $derived(lane.bars.slice(index + 1).find((bar) => bar.row === row)?.start ?? timeline.span)}
              {const label = $derived(labelOf(step, pixels(end - start), pixels(next - end)))}
              <button
                type="button"
                class="bar {step.state}"
                data-tone={look.tone}
                title="{step.title}: {look.word}"
                aria-label="{step.title}: {look.word}{["", step.title].includes(label.text) ? "" : `, ${label.text}`}"
                aria-pressed={step.key === selected}
                tabindex={index === 0 ? 0 : -1}
                onclick={() => select(step.key)}
                style:left={share(start)}
                style:width="calc({share(end - start)} - 2px)"
                style:top="{PADDING + row * ROW + 1}px"
              >
                {#if label.icon}
                  <Status {look} iconOnly />
                {/if}
                <span class={label.inside ? "clip" : "beside"}>{label.text}</span>
              </button>
            {:else}
              <span class="small faint idle">Not started</span>
            {/each}
          </div>
        </article>
      {/snippet}
    </VList>
  </div>
</section>

<style>
section {
  display: flex;
  flex-direction: column;
  min-height: 110px;
  margin: 0 var(--gutter) 14px;
  overflow: hidden;
}
.axis,
.lane {
  display: grid;
  grid-template-columns: var(--name-width) minmax(0, 1fr);
}
.axis {
  flex: none;
  height: 28px;
  background: var(--sunken);
  line-height: 28px;
}
.list {
  flex: 1;
  min-height: 0;
}
.lane {
  border-top: 1px solid var(--border);
}
.name {
  padding: 0 12px 0 14px;
}
.track {
  position: relative;
  margin-right: 12px;
}
.tick {
  position: absolute;
  padding-left: 5px;
  border-left: 1px solid var(--border);
  font-size: 11px;
}
.rule {
  position: absolute;
  top: 0;
  bottom: 0;
  width: 1px;
  background: var(--border);
  opacity: 0.7;
  pointer-events: none;
}
.now {
  top: -1px;
  background: var(--accent);
  opacity: 1;
}
.idle {
  position: absolute;
  top: 8px;
  left: 8px;
}
.bar {
  position: absolute;
  display: flex;
  align-items: center;
  justify-content: flex-start;
  gap: 4px;
  height: 20px;
  border: 1px solid var(--edge);
  border-radius: 5px;
  background: color-mix(in srgb, var(--tone) 16%, var(--surface));
  font-size: 11px;
  font-weight: 500;
}
.bar :global(svg) {
  width: 12px;
  height: 12px;
  margin-left: 4px;
}
.bar .clip:first-child {
  margin-left: 5px;
}
.beside {
  position: absolute;
  left: calc(100% + 6px);
  background: var(--surface);
  color: var(--text-muted);
  font-weight: 400;
  white-space: nowrap;
}
.bar.pending {
  border: 1px dashed var(--border-strong);
  background: var(--surface);
  color: var(--text-faint);
}
.bar:is(.running, .failed, :hover) {
  border-color: var(--tone);
}
.bar[aria-pressed="true"] {
  border-color: var(--text);
  box-shadow: 0 0 0 1px var(--text);
}
</style>
