<!-- @component One of a few choices, all in view. -->
<script lang="ts" generics="T extends string">
import { RadioGroup } from "bits-ui";

let { value = $bindable(), options, label }: { value: T; options: Record<T, string>; label: string } = $props();
</script>

<RadioGroup.Root
  class="segments"
  orientation="horizontal"
  aria-label={label}
  bind:value={() => value, (next) => (value = next as T)}
>
  {#each Object.entries<string>(options) as [option, name]}
    <RadioGroup.Item class="segment" value={option}>{name}</RadioGroup.Item>
  {/each}
</RadioGroup.Root>
