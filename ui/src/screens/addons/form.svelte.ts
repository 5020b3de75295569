// One add-on while it is being edited. It is checked as it changes.

import { onMount } from "svelte";
import { SvelteSet } from "svelte/reactivity";
import { call } from "$lib/api/client";
import type { Addon, JsonValue, Problem, Profile } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import { patched, problemsAt } from "../editor/draft";
import type { Opened } from "./catalogue.svelte";
import { addonsOf, named, withAddon } from "./entries";
import { aboutValues, carrierOf, unwrapped, wrapped } from "./values";

const PAUSE = 250;

export async function readValues(text: string): Promise<Addon["values"]> {
  try {
    return addonsOf(await call("parse_profile", { text: wrapped(text) }))[0]?.values;
  } catch (error) {
    throw aboutValues(asProblem(error));
  }
}

export class AddonForm {
  addon: Addon;
  /** Undefined until the entry's own have been written out. */
  valuesText = $state<string>();
  /** Secret values, by path. A row may be half filled in. */
  secrets: { path: string; password?: string }[];
  valuesProblem = $state.raw<Problem>();
  /** Nothing is said of a field before it has been used, or the form has been submitted. */
  submitted = $state(false);
  readonly #used = new SvelteSet<string>();
  #problems = $state.raw<Problem[]>([]);
  #latest = 0;
  readonly #base: Profile;
  readonly #former?: string;
  readonly folder?: string;

  /** Within a component. */
  constructor(base: Profile, { addon, former }: Opened, folder?: string) {
    this.#base = base;
    this.#former = former;
    this.folder = folder;
    this.addon = $state($state.snapshot(addon as object) as Addon);
    this.secrets = $state(Object.entries(addon.secrets ?? {}).map(([path, password]) => ({ path, password })));
    onMount(async () => {
      const { values = {} } = addon;
      const written = Object.keys(values).length > 0 && call("profile_text", { profile: carrierOf(values) });
      // JSON is YAML too.
      this.valuesText = written ? await written.then(unwrapped, () => JSON.stringify(values, null, 2)) : "";
    });
    const typed = $derived(JSON.stringify([{ ...this.entry, values: undefined }, this.valuesText]));
    $effect(() => {
      void typed;
      const timer = setTimeout(() => this.#check(), PAUSE);
      return () => clearTimeout(timer);
    });
  }

  get entry(): Addon {
    const rows = this.secrets.filter(({ path, password }) => path.trim() && password);
    const secrets = Object.fromEntries(rows.map(({ path, password }) => [path.trim(), password]));
    return JSON.parse(JSON.stringify({ ...this.addon, secrets }));
  }

  get profile(): Profile {
    return withAddon(this.#base, this.entry, this.#former, this.folder);
  }

  get #path(): string {
    const before = addonsOf(this.#base);
    const index = before.findIndex(({ name }) => name === this.#former);
    return `addons[${index === -1 ? before.length : index}]`;
  }

  set(change: Partial<Addon>) {
    Object.assign(this.addon, change);
    for (const key of Object.keys(change)) this.#used.add(key);
  }

  setOption(key: string, value: JsonValue | undefined) {
    this.addon.options = patched(this.addon.options, { [key]: value });
    this.#used.add(`options.${key}`);
  }

  /** The problems that a field shows. Those with the entry as a whole are the name's. */
  #at(key: string): Problem[] {
    if (key !== "name") return problemsAt(this.#problems, `${this.#path}.${key}`);
    return this.#problems.filter(({ subject }) => subject === this.#path);
  }

  problemWith(key: string): Problem | undefined {
    return this.submitted || this.#used.has(key) ? this.#at(key)[0] : undefined;
  }

  /** The problems that none of these fields shows. */
  problemsBeside(keys: string[]): Problem[] {
    if (!this.submitted && this.#used.size === 0) return [];
    const shown = keys.flatMap((key) => this.#at(key));
    return this.#problems.filter((problem) => !shown.includes(problem)).map((problem) => named(problem, this.profile));
  }

  /** Whether the entry itself is sound. Problems with others are for the plan to refuse. */
  async submit(): Promise<boolean> {
    const problems = await this.#check();
    this.submitted = true;
    const halfFilled = this.secrets.some(({ path, password }) => !path.trim() !== !password);
    return problemsAt(problems, this.#path).length === 0 && !this.valuesProblem && !halfFilled;
  }

  async #check(): Promise<Problem[]> {
    const turn = ++this.#latest;
    if (this.valuesText !== undefined) {
      const read = await (this.valuesText.trim() ? readValues(this.valuesText) : Promise.resolve(undefined)).then(
        (values) => ({ values, problem: undefined }),
        (problem: Problem) => ({ values: this.addon.values, problem }),
      );
      this.addon.values = read.values;
      this.valuesProblem = read.problem;
    }
    const problems = await call("addon_problems", { profile: this.profile }).catch((error) => [asProblem(error)]);
    if (turn === this.#latest) this.#problems = problems;
    return problems;
  }
}
