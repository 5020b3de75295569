<!-- @component A bucket that exists, in any S3-compatible store. -->
<script lang="ts">
import type { S3Bucket } from "$lib/api/generated";
import type { Faults } from "./faults.svelte";
import Line from "./Line.svelte";

let { bucket = $bindable(), faults, path }: { bucket: S3Bucket; faults: Faults; path: string } = $props();
</script>

<div class="pairs">
  <Line
    {faults}
    path="{path}.endpoint"
    label="Endpoint"
    placeholder="https://s3.eu-west-1.amazonaws.com"
    bind:value={bucket.endpoint}
  />
  <Line {faults} path="{path}.name" label="Bucket" bind:value={bucket.name} />
  <Line {faults} path="{path}.region" label="Region" placeholder="None" bind:value={bucket.region} />
  <Line {faults} path="{path}.prefix" label="Folder in the bucket" placeholder="None" bind:value={bucket.prefix} />
</div>
