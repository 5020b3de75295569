<!-- @component Shows what was read from a cluster's API: until then a placeholder or why not, and faded once it is old. -->
<script lang="ts" generics="T">
import type { Snippet } from "svelte";
import type { Pulse } from "$lib/api/generated";
import Empty from "$lib/components/Empty.svelte";
import Failure from "$lib/components/Failure.svelte";
import Skeleton from "$lib/components/Skeleton.svelte";
import Status from "$lib/components/Status.svelte";
import type { Live } from "$lib/state/live.svelte";
import { busy, healthLook } from "$lib/status";

/** `what` is a plural, such as "add-ons". */
type Props = { from: Live<T>; pulse: Pulse | undefined; what: string; children: Snippet<[T]> };
let { from, pulse, what, children }: Props = $props();
</script>

<!-- A cluster that does not answer at all is explained above the tabs. -->
{#if !pulse?.problem}
  <Failure title="The {what} could not be read" problem={from.problem} retry={from.refresh} />
{/if}
{#if from.value !== undefined}
  <div class={["stack", { stale: from.problem ?? pulse?.problem }]}>{@render children(from.value)}</div>
{:else if pulse?.problem}
  <Empty
    icon={healthLook(pulse).icon}
    title="Nothing is known yet"
    text="The {what} appear once the cluster's API answers."
  />
{:else if !from.problem}
  <div class="card padded stack"><Status look={busy("Asking the cluster")} /><Skeleton /></div>
{/if}
