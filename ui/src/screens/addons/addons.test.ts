import { describe, expect, test } from "vitest";
import type { Addon, AddonOffer, OptionKind, Profile } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import { addCommand, named, withAddon, withoutAddon, withoutFolder } from "./entries";
import { isFrom, obstacleTo, shelves, type Target, withNeeds } from "./offers";
import { parsed, textOf } from "./options";
import { aboutValues, unwrapped, wrapped } from "./values";

const offer = (name: string, more: Partial<AddonOffer> = {}): AddonOffer => ({
  name,
  title: name.toUpperCase(),
  purpose: "",
  category: "application",
  home: null,
  version: null,
  kubernetes: { from: null, to: null },
  isChart: false,
  folder: null,
  needs: [],
  mayNeed: [],
  conflicts: [],
  providers: [],
  retired: null,
  options: [],
  ...more,
});

describe("a profile's entries", () => {
  const profile: Profile = { name: "demo", pools: [], addons: ["a", { name: "b", needs: ["a"] }], catalogues: ["/x"] };

  test("one with nothing set is written as its name, and a changed one keeps its place", () => {
    expect(withAddon(profile, { name: "c", options: {}, version: "" }).addons?.[2]).toBe("c");
    const changed = { name: "a", options: { on: false } };
    expect(withAddon(profile, changed, "a").addons).toEqual([changed, { name: "b", needs: ["a"] }]);
  });

  test("a new one does not replace its namesake, and an empty source is kept for the check to refuse", () => {
    expect(withAddon(profile, { name: "a", chart: "" }).addons).toEqual([
      ...(profile.addons ?? []),
      { name: "a", chart: "" },
    ]);
  });

  test("a folder is listed once, and an emptied list is left out", () => {
    expect(withAddon(profile, { name: "c" }, undefined, "/x").catalogues).toEqual(["/x"]);
    expect(withAddon(profile, { name: "c" }, undefined, "/y").catalogues).toEqual(["/x", "/y"]);
    const bare = withoutFolder(withoutAddon(withoutAddon(profile, "b"), "a"), "/x");
    expect(JSON.stringify(bare)).toBe('{"name":"demo","pools":[]}');
  });

  test.each([
    ["addons[1].options.size", "b, size"],
    ["addons[0]", "a"],
    ["addons[7]", "addons[7]"],
    ["/x/addon.yaml", "/x/addon.yaml"],
  ])("a problem with %s is about %s", (subject, shown) => {
    expect(named({ ...asProblem(""), subject }, profile).subject).toBe(shown);
  });

  test.each<[Omit<Addon, "name">, Omit<Addon, "name">, string | undefined]>([
    [
      { options: { n: 0, on: false, l: ["a", "b"], t: "x y" } },
      {},
      "--set n=0 --set on=false --set l=a,b --set 't=x y'",
    ],
    [{ options: { b: 1 } }, { options: { a: 1 }, secrets: { p: "db" } }, "--set a= --set b=1 --secret p="],
    [
      { chart: "web", repository: "https://r", values: { a: 1 }, secrets: { "a.b": "db" }, timeout: 30 },
      {},
      "--chart web --repository https://r --timeout 30 --values x-values.yaml --secret a.b=db",
    ],
    [{ options: { l: ["a,b"] } }, {}, undefined],
    [{}, { values: { a: 1 } }, undefined],
  ])("%j after %j has the flags %s", (now, before, flags) => {
    expect(addCommand("demo", { name: "x", ...now }, { name: "x", ...before })).toBe(
      flags && `slipway addon add demo x ${flags}`,
    );
  });
});

describe("the catalogue", () => {
  const offers = [
    offer("old", { category: "ingress", retired: { why: "Gone.", successor: "web" } }),
    offer("web", { category: "ingress", conflicts: ["rival"], needs: ["certs"] }),
    offer("rival", { purpose: "Serves pages." }),
    offer("certs", { needs: ["web"], kubernetes: { from: "1.9", to: "1.34" } }),
    offer("disk", { providers: ["aws"] }),
    offer("mesh", { category: "network" }),
    offer("all", { category: "preset", needs: ["web"] }),
  ];
  const found = (search: string) => shelves(offers, search).flatMap(([, each]) => each.map(({ name }) => name));

  test("presets come first, and a retired entry after its successor", () => {
    expect(found("")).toEqual(["all", "web", "old", "certs", "disk", "rival", "mesh"]);
    expect(found("old")).toEqual(["web", "old"]);
    expect(found(" PAGES")).toEqual(["rival"]);
  });

  test("needs are followed to their end, even in a circle", () => {
    expect(withNeeds(["all"], offers)).toEqual(["all", "web", "certs"]);
  });

  test.each<[string, Partial<Target>, string | undefined]>([
    ["old", {}, "Retired: use WEB"],
    ["mesh", {}, "Chosen at creation"],
    ["disk", { providers: ["aws", "own"] }, "Only on aws"],
    ["disk", { providers: ["aws"] }, undefined],
    ["disk", {}, undefined],
    ["web", { present: ["rival"] }, "Conflicts with RIVAL"],
    ["rival", { present: ["web"] }, "Conflicts with WEB"],
    ["certs", { kubernetes: "1.8.2" }, "Needs Kubernetes 1.9"],
    ["certs", { kubernetes: "v1.34.3-eks" }, undefined],
    ["certs", { kubernetes: "1.35" }, "Made for Kubernetes up to 1.34"],
  ])("%s on %j: %s", (name, target, word) => {
    const wanted = offers.find((each) => each.name === name) ?? offer("");
    expect(obstacleTo(wanted, offers, { providers: [], present: [], ...target }, (id) => id)?.word).toBe(word);
  });

  test.each([
    ["/home/me/addons/", true],
    ["/home/me/addons/web", true],
    ["~/addons", true],
    ["/addons", false],
    ["/home/me", false],
  ])("an add-on in /home/me/addons/web is from %s: %s", (folder, is) => {
    expect(isFrom(offer("web", { folder: "/home/me/addons/web" }), folder)).toBe(is);
  });
});

test.each<[OptionKind, string, unknown]>([
  ["integer", " 0 ", 0],
  ["number", "-1.5", -1.5],
  ["integer", "0x10", "0x10"],
  ["text", "1.10", "1.10"],
  ["list", "a=b,c\n\n d \n", ["a=b,c", "d"]],
  ["list", " \n", undefined],
])("a %s typed as %j is %j", (kind, text, value) => {
  expect(parsed(kind, text)).toEqual(value);
  expect(parsed(kind, textOf(parsed(kind, text)))).toEqual(value);
});

test("values keep their own indentation and line numbers inside a profile", () => {
  const text = "a:\n  values: |\n    x\n\nb: 1";
  expect(unwrapped(wrapped(text))).toBe(text);
  const line = wrapped(`---\n${text}`).split("\n").indexOf("    b: 1") + 1;
  expect(aboutValues({ ...asProblem(""), subject: `line ${line}` }).subject).toBe("line 6");
});
