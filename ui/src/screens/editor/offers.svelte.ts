// What the draft's accounts offer, read once each, and the suggestions that fill in a new pool from that.

import { SvelteMap } from "svelte/reactivity";
import type { AckSettings, Catalogue, Pool, Prices, Problem, Profile, Region, Size } from "$lib/api/generated";
import { asProblem } from "$lib/api/problems";
import { isOnCloud } from "./draft";
import { placeOf, sitesOf, suggestRegion } from "./sites";
import { suggestSize } from "./sizes";

export type Reader = {
  regions: (account: string) => Promise<Region[]>;
  catalogue: (account: string, region: string) => Promise<Catalogue>;
  prices: (account: string, region: string, sizes: string[]) => Promise<Prices>;
  lastRegion: (account: string) => string | undefined;
};

/** With neither, it is on its way. */
export type Answer<T> = { value?: T; problem?: Problem };
type Place = Pick<Pool, "account" | "region">;

export class Offers {
  readonly #regions = new SvelteMap<string, Answer<Region[]>>();
  readonly #catalogues = new SvelteMap<string, Answer<Catalogue>>();
  readonly #prices = new SvelteMap<string, Answer<Prices>>();
  /** Pools whose size the user has not chosen. It gives way when the prices arrive, or the region changes. */
  readonly #suggested = new WeakMap<Pool, string>();
  readonly #reader: Reader;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  regions = (account: string) => this.#regions.get(account) ?? {};
  catalogue = (place: Place) => this.#catalogues.get(placeOf(place)) ?? {};
  prices = (place: Place) => this.#prices.get(placeOf(place)) ?? {};
  size = (pool: Pool): Size | undefined => this.catalogue(pool).value?.sizes.find(({ id }) => id === pool.size);

  /** Within an effect: reads what the profile's pools need, and fills in what they lack as it arrives. */
  follow(profile: Profile) {
    for (const site of sitesOf(profile)) {
      const { account, region } = site;
      read(this.#regions, account, () => this.#reader.regions(account));
      if (region) {
        read(this.#catalogues, placeOf(site), () => this.#reader.catalogue(account, region));
        const sizes = this.catalogue(site).value?.sizes.map(({ id }) => id);
        if (sizes) read(this.#prices, placeOf(site), () => this.#reader.prices(account, region, sizes));
      } else {
        const suggested = this.#suggestRegion(profile, account);
        for (const pool of site.pools) pool.region = suggested;
      }
    }
    for (const pool of profile.pools.filter(isOnCloud)) this.#suggestSize(pool);
    if (profile.ack?.account) this.#followServerless(profile, profile.ack);
  }

  /** The size stays as it is from now on. */
  settle(pool: Pool) {
    this.#suggested.delete(pool);
  }

  /** What could not be read is read again. */
  retry = () => {
    for (const answers of [this.#regions, this.#catalogues, this.#prices]) {
      for (const [key, { problem }] of answers) if (problem) answers.delete(key);
    }
  };

  #followServerless(profile: Profile, place: AckSettings) {
    const { account, region } = place;
    read(this.#regions, account, () => this.#reader.regions(account));
    if (region) read(this.#catalogues, placeOf(place), () => this.#reader.catalogue(account, region));
    else place.region = this.#suggestRegion(profile, account) ?? "";
  }

  #suggestRegion(profile: Profile, account: string): string | undefined {
    const regions = this.regions(account).value?.map(({ id }) => id) ?? [];
    return suggestRegion(profile, account, regions, this.#reader.lastRegion(account));
  }

  #suggestSize(pool: Pool) {
    const catalogue = this.catalogue(pool).value;
    if (!catalogue || (pool.size && this.#suggested.get(pool) !== pool.size)) return;
    pool.size = suggestSize(catalogue, this.prices(pool).value, pool)?.id;
    if (pool.size) this.#suggested.set(pool, pool.size);
  }
}

function read<T>(answers: Map<string, Answer<T>>, key: string, ask: () => Promise<T>) {
  if (answers.has(key)) return;
  answers.set(key, {});
  void ask().then(
    (value) => answers.set(key, { value }),
    (error) => answers.set(key, { problem: asProblem(error) }),
  );
}
