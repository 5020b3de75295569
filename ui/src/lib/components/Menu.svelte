<!-- @component Actions behind a button: three dots, or `text` if it is given. -->
<script lang="ts">
import { DropdownMenu } from "bits-ui";
import { ChevronDown, type Icon, More } from "../icons";

type Item = { name: string; icon: Icon; run: () => void; risky?: boolean };
type Props = { items: Item[]; label?: string; text?: string; compact?: boolean; align?: "start" | "end" };
let { items, label, text, compact, align = "end" }: Props = $props();
</script>

<DropdownMenu.Root>
  <DropdownMenu.Trigger class={["button", { compact, "quiet square": !text }]} aria-label={label}>
    {#if text}
      {text}<ChevronDown />
    {:else}
      <More />
    {/if}
  </DropdownMenu.Trigger>
  <DropdownMenu.Portal>
    <DropdownMenu.Content class="menu" {align} sideOffset={4} preventScroll={false}>
      {#each items as item}
        <DropdownMenu.Item class={["menu-item", { risky: item.risky }]} onSelect={() => item.run()}>
          <item.icon />{item.name}
        </DropdownMenu.Item>
      {/each}
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>
