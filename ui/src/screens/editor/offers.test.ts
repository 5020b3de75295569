import { expect, test } from "vitest";
import type { Catalogue, Pool, Prices, Profile, Size } from "$lib/api/generated";
import { Offers, type Reader } from "./offers.svelte";
import { addSite } from "./sites";
import { imagesFor, objectionTo, search, standInsFor, suggestSize } from "./sizes";

function size(id: string, cores: number, gib: number, more: Partial<Size> = {}): Size {
  const usual = { reference: null, architecture: "amd64", diskGib: null } as const;
  return { id, cores, memoryBytes: gib * 2 ** 30, zones: [], ...usual, ...more };
}

const CATALOGUE: Catalogue = {
  zones: ["one", "two"],
  sizes: [
    size("big", 4, 16),
    size("s-1vcpu-4gb", 1, 4),
    size("lean", 2, 2),
    size("plain", 2, 4),
    size("bargain", 2, 8, { zones: ["one"] }),
    size("pi", 2, 4, { architecture: "arm64" }),
  ],
  images: [{ id: "7", family: "debian-12", title: "Debian 12", architecture: "amd64" }],
  networks: [],
  taken: [],
  balancing: { kind: "filtered" },
};
const PRICES: Prices = {
  currency: "EUR",
  sizes: { "s-1vcpu-4gb": 1, lean: 2, pi: 3, bargain: 4, plain: 5 },
  diskGib: null,
  address: null,
  balancer: null,
};
const WORKERS: Pool = { name: "workers", role: "worker", hosts: [] };

test("the size suggested is the cheapest with 2 cores and 4 GiB that can boot there", () => {
  expect(suggestSize(CATALOGUE, PRICES, WORKERS)?.id).toBe("bargain");
  expect(suggestSize(CATALOGUE, PRICES, { ...WORKERS, zone: "two" })?.id).toBe("plain");
  expect(suggestSize(CATALOGUE, undefined, WORKERS)?.id).toBe("plain");
  const meagre = { ...CATALOGUE, sizes: CATALOGUE.sizes.slice(1, 3) };
  expect(suggestSize(meagre, PRICES, { ...WORKERS, role: "control-plane" })?.id).toBe("lean");
});

test("a control plane needs 2 cores and 2 GiB, and an image must suit the processor", () => {
  const sizes = [size("a", 1, 8), size("b", 4, 1), size("c", 2, 2)];
  expect(sizes.map((each) => !objectionTo(each, { role: "control-plane" }))).toEqual([false, false, true]);
  expect(sizes.every((each) => !objectionTo(each, WORKERS))).toBe(true);
  expect(imagesFor(CATALOGUE, sizes[0])).toEqual([{ value: "debian-12", name: "Debian 12" }]);
  expect(imagesFor(CATALOGUE, CATALOGUE.sizes.at(-1))).toEqual([]);
});

test("a size's stand-ins are like it, on sale there, and not yet listed", () => {
  const sizes = [...CATALOGUE.sizes, size("twin", 2, 4), size("listed", 2, 4), size("far", 2, 4, { zones: ["one"] })];
  const pool = { ...WORKERS, zone: "two", otherSizes: ["listed"] };
  expect(standInsFor(sizes, size("plain", 2, 4), pool).map(({ id }) => id)).toEqual(["twin"]);
});

test.each([
  ["2 cores 4 GiB", ["plain", "pi"]],
  ["4gb arm", ["pi"]],
  ["4 Cores, 16gib", ["big"]],
  ["1vcpu-4gb", ["s-1vcpu-4gb"]],
  ["6 GiB", []],
])("searching for %s", (text, ids) => {
  expect(search(CATALOGUE.sizes, text).map(({ id }) => id)).toEqual(ids);
});

function draft(more: Partial<Reader>) {
  const profile: Profile = { name: "demo", pools: [] };
  addSite(profile, "a");
  const offers = new Offers({
    regions: async () => [{ id: "north", title: "North" }],
    catalogue: async () => CATALOGUE,
    prices: async () => PRICES,
    lastRegion: () => undefined,
    ...more,
  });
  async function sizes() {
    for (let round = 0; round < 6; round++) {
      offers.follow(profile);
      await new Promise((resolve) => setTimeout(resolve));
    }
    return profile.pools.map((pool) => pool.size);
  }
  return { profile, offers, sizes };
}

test("slow prices hold nothing up, and change only sizes that the user has not chosen", async () => {
  let arrive = (_: Prices) => {};
  const { profile, offers, sizes } = draft({ prices: () => new Promise((resolve) => (arrive = resolve)) });
  expect(await sizes()).toEqual(["plain", "plain"]);
  offers.settle(profile.pools[0] as Pool);
  arrive(PRICES);
  expect(await sizes()).toEqual(["plain", "bargain"]);
});

test("a serverless cluster is given a region, whose zones and networks are then read", async () => {
  const { profile, offers, sizes } = draft({});
  Object.assign(profile, { pools: [], ack: { account: "a", region: "" } });
  await sizes();
  expect(profile.ack).toEqual({ account: "a", region: "north" });
  expect(offers.catalogue({ account: "a", region: "north" }).value).toBe(CATALOGUE);
});

test("what failed is not asked for again until the user says so", async () => {
  let asked = 0;
  const { offers, sizes } = draft({ catalogue: async () => (asked++ ? CATALOGUE : Promise.reject("down")) });
  expect(await sizes()).toEqual([undefined, undefined]);
  expect(offers.catalogue({ account: "a", region: "north" }).problem?.cause).toBe("down");
  offers.retry();
  expect(await sizes()).toEqual(["bargain", "bargain"]);
  expect(asked).toBe(2);
});
