<!-- @component A file's path, typed or chosen in the system's dialog. `settled` hears it once it is complete. -->
<script lang="ts">
import type { ComponentProps } from "svelte";
import { Folder } from "../icons";
import { attempt } from "../state/tasks.svelte";
import Button from "./Button.svelte";
import Field from "./Field.svelte";

type Props = Omit<ComponentProps<typeof Field>, "children"> & {
  value: string;
  placeholder: string;
  pick: () => Promise<string | null>;
  settled?: (path: string) => void;
};
let { value = $bindable(), placeholder, pick, settled, ...field }: Props = $props();

async function browse() {
  const path = await attempt("Could not choose a file", pick);
  if (!path) return;
  value = path;
  settled?.(path);
}
</script>

<Field {...field}>
  {#snippet children(control)}
    <div class="row">
      <input
        class="input mono"
        {...control}
        {placeholder}
        spellcheck="false"
        bind:value
        onchange={({ currentTarget }) => settled?.(currentTarget.value.trim())}
      >
      <Button icon={Folder} onclick={browse}>Browse…</Button>
    </div>
  {/snippet}
</Field>
