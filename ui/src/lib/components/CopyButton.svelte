<!-- @component Puts text on the clipboard, and shows that it did. -->
<script lang="ts">
import { Check, Copy } from "../icons";
import { attempt } from "../state/tasks.svelte";
import Button from "./Button.svelte";

let { text, label = "Copy" }: { text: string | (() => string); label?: string } = $props();
let copied = $state(false);

const copy = () =>
  attempt("Could not copy", async () => {
    await navigator.clipboard.writeText(typeof text === "string" ? text : text());
    copied = true;
    setTimeout(() => (copied = false), 1500);
  });
</script>

<Button kind="quiet" icon={copied ? Check : Copy} label={copied ? "Copied" : label} onclick={copy} />
