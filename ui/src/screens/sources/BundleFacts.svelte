<!-- @component What a bundle holds, once all of it has been verified. -->
<script lang="ts">
import type { BundleSummary } from "$lib/api/generated";
import Code from "$lib/components/Code.svelte";
import Disclosure from "$lib/components/Disclosure.svelte";
import Notice from "$lib/components/Notice.svelte";
import ProblemList from "$lib/components/ProblemList.svelte";
import { bytes, count, moment } from "$lib/format";
import { Done, Warning } from "$lib/icons";

let { summary }: { summary: BundleSummary } = $props();

const { files, images, packages } = $derived(summary);
</script>

<Notice tone="good" icon={Done} title="The bundle is sound">
  <p>
    Kubernetes {summary.kubernetes.join(", ")} on {summary.architectures.join(" and ")}, in {bytes(summary.bytes)}. Made
    for {summary.profile} on {moment(summary.madeAt)}.
  </p>
  <p class="small muted wrap">Fingerprint <code>{summary.fingerprint}</code></p>
</Notice>
{#if summary.warnings.length > 0}
  <Notice tone="warn" icon={Warning}><ProblemList problems={summary.warnings} /></Notice>
{/if}
<Disclosure name="{count(files.length, "file")}, {count(images.length, "image")}, {count(packages.length, "package")}">
  <Code text={[...files, ...images, ...packages].join("\n")} label="the list" />
</Disclosure>
