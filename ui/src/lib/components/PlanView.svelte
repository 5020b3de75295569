<!-- @component A plan's warnings, price, choices and changes. -->
<script lang="ts">
import type { Action, Plan } from "../api/generated";
import { count, some } from "../format";
import { Add, Backend, Change, Cloud, Clusters, Minus, Server, Wait, Warning } from "../icons";
import { foldChanges, isSite, itemsOf, nounOf } from "../plan";
import type { Look } from "../status";
import EstimateView from "./EstimateView.svelte";
import Notice from "./Notice.svelte";
import ProblemList from "./ProblemList.svelte";
import Prose from "./Prose.svelte";
import Status from "./Status.svelte";

let { plan }: { plan: Plan } = $props();

const ACTIONS: Record<Action, Look> = {
  add: { word: "Add", tone: "good", icon: Add },
  change: { word: "Change", tone: "warn", icon: Change },
  remove: { word: "Remove", tone: "bad", icon: Minus },
  wait: { word: "Wait", tone: "plain", icon: Wait },
};

const itemised = $derived(itemsOf(plan));
</script>

{#if plan.warnings.length > 0}
  <Notice tone="warn" icon={Warning}><ProblemList problems={plan.warnings} /></Notice>
{/if}
{#if plan.left.length > 0}
  <Notice tone="warn" icon={Warning} title="This will be left behind">
    {#each plan.left as { subject, what }}
      <p><code>{subject}</code>: <Prose text={what} /></p>
    {/each}
  </Notice>
{/if}
{#if plan.estimate}
  <EstimateView estimate={plan.estimate} />
{/if}
{#if plan.choices.length > 0}
  <dl class="card padded facts">
    {#each plan.choices as { topic, value }}
      <dt>{topic}</dt>
      <dd><Prose text={value} /></dd>
    {/each}
  </dl>
{/if}
{#each foldChanges(plan) as { subjects, steps, lines }}
  <section class="card changes">
    <header class="row">
      {#if subjects[0] === plan.cluster}
        <Clusters class="muted" />
      {:else if subjects.every(isSite)}
        <Cloud class="muted" />
      {:else}
        <Server class="muted" />
      {/if}
      <strong class="mono grow" title={subjects.join(", ")}>{some(subjects, 12)}</strong>
      <span class="small muted figures"
        >{count(steps, "step")}{subjects.length > 1
          ? ` on each of ${count(subjects.length, nounOf(subjects[0] ?? ""))}`
          : ""}</span
      >
    </header>
    <ul>
      {#each lines as { action, summary, only }}
        <li>
          <span class="mark"><Status look={ACTIONS[action]} iconOnly /></span>
          <span class="wrap"
            ><Prose text={summary} />
            {#if only}
              <span class="small muted">on {only.join(", ")}</span>
            {/if}</span
          >
        </li>
      {/each}
    </ul>
  </section>
{/each}
{#if itemised.length > 0}
  <section class="card" aria-label="Resources">
    <header class="row">
      <Backend class="muted" /><strong class="grow">Resources</strong>
      {#each itemised as { action, items } (action)}
        <span class={["small figures", action === "remove" ? "toned" : "muted"]} data-tone="bad"
          >{items.length} to {action}</span
        >
      {/each}
    </header>
    <ul class="small">
      {#each itemised.flatMap(({ items }) => items) as { action, subject, summary }}
        <li>
          <span class="mark"><Status look={ACTIONS[action]} iconOnly /></span>
          <span class="wrap item">
            {#if !summary.includes(subject)}
              <code>{subject}</code>
            {/if}
            <span class="muted"><Prose text={summary} /></span>
          </span>
        </li>
      {/each}
    </ul>
  </section>
{/if}

<style>
header {
  padding: 9px 16px;
  border-bottom: 1px solid var(--border);
}
ul {
  padding: 8px 16px;
}
li {
  display: flex;
  gap: 8px;
  padding: 2px 0;
}
.item {
  line-height: 20px;
}
.mark {
  display: flex;
  align-items: center;
  height: 20px;
}
</style>
