<!-- @component Where the user's own chart or manifest comes from, and where it goes. -->
<script lang="ts">
import TextField from "$lib/components/TextField.svelte";
import { takeDrops } from "$lib/state/drops.svelte";
import type { AddonForm } from "./form.svelte";

let { form, isNew }: { form: AddonForm; isNew: boolean } = $props();

type Key = "name" | "namespace" | "chart" | "repository" | "version" | "manifest" | "sha256";

const source = $derived(form.addon.manifest === undefined ? "chart" : "manifest");
const isDownload = $derived(form.addon[source]?.startsWith("https://"));

takeDrops({ invitation: "Drop the file or folder", take: ([path]) => path && form.set({ [source]: path }) });
</script>

{#snippet line(key: Key, label: string, placeholder: string, hint?: string)}
  <TextField
    {label}
    mono
    {placeholder}
    {hint}
    disabled={key === "name" && !isNew}
    problem={form.problemWith(key)}
    value={form.addon[key] ?? ""}
    oninput={({ currentTarget }) => form.set({ [key]: currentTarget.value.trim() })}
  />
{/snippet}

<div class="fields">
  {@render line("name", "Name", "", "Lower-case letters, digits and hyphens.")}
  {@render line("namespace", "Namespace", form.addon.name || "As its name", "It is made if need be.")}
</div>
{#if source === "chart"}
  {@render line(
    "chart",
    "Chart",
    "oci://registry.example.com/charts/name",
    "An oci:// or https:// address, its name in the repository, or a folder or archive, which you can drop here.",
  )}
  <div class="fields">
    {@render line("repository", "Repository", "None", "The https:// address of a Helm repository.")}
    {@render line("version", "Version", "The newest")}
  </div>
{:else}
  {@render line(
    "manifest",
    "Manifest",
    "https://example.com/install.yaml",
    "An https:// address, or a file or folder of Kubernetes objects, which you can drop here.",
  )}
{/if}
{#if isDownload || form.addon.sha256}
  {@render line("sha256", "SHA-256", "", "What sha256sum prints for the file. Nothing is installed unless it matches.")}
{/if}
