import { expect, test } from "vitest";
import type { AccountEntry, MarkedResource, ProviderInfo } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import { byCluster } from "./remains";
import { commandOf, type Form, obviousEntry, requestOf } from "./request";

const field = (key: string, secret: boolean, required: boolean) => ({
  key,
  label: key,
  help: "",
  secret,
  required,
  long: false,
});
const PROVIDER: ProviderInfo = {
  id: "nimbus",
  machines: true,
  title: "Nimbus",
  files: "",
  fields: [field("user", false, true), field("password", true, true), field("domain", false, false)],
};
const entry = (name: string, more: Partial<AccountEntry> = {}) => ({
  name,
  problem: null,
  runs: null,
  missing: [],
  ...more,
});
const fromFile = (chosen: AccountEntry, more: Partial<Form> = {}): Form => ({
  way: "file",
  file: { kind: "file", path: "/home/me/my clouds.yaml" },
  entry: chosen,
  values: {},
  endpoint: "",
  ...more,
});

test("an entry is chosen for the user only when there is no doubt", () => {
  const broken = entry("default", { problem: asProblem("Broken.") });
  expect(obviousEntry([broken, entry("prod")])?.name).toBe("prod");
  expect(obviousEntry([entry("prod"), entry("default")])?.name).toBe("default");
  expect(obviousEntry([broken, entry("prod"), entry("test")])).toBeUndefined();
});

test("a command must be allowed, and allowing one allows no other", () => {
  const running = entry("prod", { runs: "vault read" });
  expect(requestOf(PROVIDER, fromFile(running))).toBeUndefined();
  expect(requestOf(PROVIDER, fromFile(running, { allowed: "other" }))).toBeUndefined();
  expect(requestOf(PROVIDER, fromFile(running, { allowed: "vault read" }))?.approved).toBe("vault read");
});

test("only what is in view is sent, and a password keeps its blanks", () => {
  const partial = entry("prod", { missing: ["password"] });
  expect(requestOf(PROVIDER, fromFile(partial, { values: { password: " " } }))).toBeUndefined();
  const form = fromFile(partial, { values: { user: "me", password: " pass " } });
  expect(requestOf(PROVIDER, form)).toMatchObject({ entry: "prod", file: form.file });
  expect(requestOf(PROVIDER, form)?.fields).toEqual({ password: " pass " });
  expect(requestOf(PROVIDER, { ...form, way: "fields" })).toMatchObject({
    file: null,
    entry: null,
    fields: form.values,
  });
});

test("the command holds no secret", () => {
  const values = { user: "o'neil", password: "hunter2" };
  const typed: Form = { way: "fields", values, endpoint: "https://cloud.example " };
  expect(commandOf("add", "work", PROVIDER, typed)).toBe(
    "slipway account add work --provider nimbus --set 'user=o'\\''neil' --endpoint https://cloud.example",
  );
  const pasted = fromFile(entry("prod", { missing: ["password"] }), {
    file: { kind: "text", text: "hunter2" },
    values,
  });
  expect(commandOf("replace", "work", PROVIDER, pasted)).toBe("slipway account replace work --from - --entry prod");
});

test("leftovers that cost money come first", () => {
  const found = (clusterId: string, id: string, costsMoney: boolean) =>
    ({ clusterId, id, costsMoney }) as MarkedResource;
  const groups = byCluster([found("a", "key", false), found("b", "net", false), found("b", "disk", true)]);
  expect(groups.map(({ clusterId, costly, resources }) => [clusterId, costly, resources.map(({ id }) => id)])).toEqual([
    ["b", 1, ["disk", "net"]],
    ["a", 0, ["key"]],
  ]);
});
