<!-- @component A number among an installation's settings. Text that is no such number holds the form back. -->
<script lang="ts">
import { type ComponentProps, untrack } from "svelte";
import TextField from "$lib/components/TextField.svelte";
import type { Faults } from "./faults.svelte";

type Props = Pick<ComponentProps<typeof TextField>, "label" | "hint" | "placeholder"> & {
  faults: Faults;
  path: string;
  value: number | null;
  most: number;
  fractions?: boolean;
  set: (value: number | null) => void;
};
let { faults, path, value, most, fractions, set, ...field }: Props = $props();

const problem = untrack(() => faults).claim(
  () => path,
  () => value === null,
);
let text = $state(untrack(() => String(value ?? "")));
let unreadable = $state(false);
const cause = $derived(`Use a ${fractions ? "" : "whole "}number from 0 to ${most}.`);

function read(input: HTMLInputElement) {
  text = input.value.trim();
  unreadable = !(fractions ? /^(\d+\.?\d*)?$/ : /^\d*$/).test(text) || Number(text) > most;
  input.setCustomValidity(unreadable ? cause : "");
  if (!unreadable) set(text ? Number(text) : null);
}
</script>

<TextField
  {...field}
  mono
  inputmode="decimal"
  value={text}
  problem={unreadable ? { cause, remedy: null } : problem()}
  oninput={({ currentTarget }) => read(currentTarget)}
/>
