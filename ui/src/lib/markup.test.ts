// Svelte escapes all that it interpolates, so users' text can become markup only through one of a few ways round it.

import { expect, test } from "vitest";

const RAW_MARKUP =
  /\{@html\b|\b(inner|outer)HTML\b|insertAdjacentHTML|(set|parse)HTMLUnsafe|createRawSnippet|createContextualFragment|DOMParser|\bsrcdoc\b|document\.write|\beval\(|new Function\(/;

const sources = import.meta.glob<string>(["../**/*.{svelte,ts}", "!**/*.test.ts"], {
  query: "?raw",
  import: "default",
  eager: true,
});

test("no source turns text into markup or code", () => {
  expect(sources["../frame/App.svelte"]).toContain("<main");
  expect(Object.keys(sources).filter((path) => RAW_MARKUP.test(sources[path] ?? ""))).toEqual([]);
});

test.each(["<p>{@html name}</p>", "cell.innerHTML = name", "<div bind:innerHTML={name}>", "<iframe srcdoc={log}>"])(
  "%s would be noticed",
  (source) => expect(source).toMatch(RAW_MARKUP),
);
