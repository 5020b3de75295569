// Choosing among a region's sizes and images.

import type { Catalogue, Pool, Prices, Size } from "$lib/api/generated";
import { bytes, count, naturally } from "$lib/format";

const GIB = 2 ** 30;

export const describe = ({ cores, memoryBytes }: Size) => `${count(cores, "core")} · ${bytes(memoryBytes)}`;

/** Why the pool cannot have this size, if it cannot. */
export function objectionTo(size: Size, pool: Pick<Pool, "role" | "zone">): string | undefined {
  if (pool.role === "control-plane" && (size.cores < 2 || size.memoryBytes < 2 * GIB)) {
    return "Too small for a control plane";
  }
  if (pool.zone && size.zones.length > 0 && !size.zones.includes(pool.zone)) return `Not sold in ${pool.zone}`;
  return undefined;
}

/** Cheapest first. Those with no price come last, smallest first. */
export function ranked(sizes: Size[], prices: Prices | undefined): Size[] {
  const priceOf = ({ id }: Size) => prices?.sizes[id] ?? Number.MAX_VALUE;
  return sizes.toSorted(
    (a, b) =>
      priceOf(a) - priceOf(b) ||
      a.cores - b.cores ||
      a.memoryBytes - b.memoryBytes ||
      a.architecture.localeCompare(b.architecture) ||
      naturally(a.id, b.id),
  );
}

/** The cheapest with 2 cores and 4 GiB that has an image to boot, or else the cheapest that will do at all. */
export function suggestSize(catalogue: Catalogue, prices: Prices | undefined, pool: Pool): Size | undefined {
  const usable = ranked(catalogue.sizes, prices).filter((size) => !objectionTo(size, pool));
  const bootable = usable.filter((size) => imagesFor(catalogue, size).length > 0);
  const roomy = (bootable.length > 0 ? bootable : usable).filter(isRoomy);
  // Arm is often cheaper, but not every workload has an image for it.
  return roomy.find(({ architecture }) => architecture === "amd64") ?? roomy[0] ?? bootable[0] ?? usable[0];
}

const isRoomy = ({ cores, memoryBytes }: Size) => cores >= 2 && memoryBytes >= 4 * GIB;

/** A family is named as such, so that a profile stays good in other regions. */
export function imagesFor({ images }: Catalogue, size: Size | undefined): { value: string; name: string }[] {
  return images
    .filter(({ architecture }) => architecture === (size?.architecture ?? "amd64"))
    .map(({ id, family, title }) => ({ value: family ?? id, name: title }));
}

/** Those that are sold with the same cores, memory and processor, so that pods fit them alike. */
export function standInsFor(sizes: Size[], size: Size, pool: Pool): Size[] {
  const isAlike = (other: Size) =>
    other.cores === size.cores && other.memoryBytes === size.memoryBytes && other.architecture === size.architecture;
  const isListed = ({ id }: Size) => id === size.id || pool.otherSizes?.includes(id);
  return sizes.filter((other) => isAlike(other) && !isListed(other) && !objectionTo(other, pool));
}

/** Every word must fit: "4 cores" and "16 GiB" are amounts, and anything else is part of a name. */
export function search(sizes: Size[], text: string): Size[] {
  const words = text.toLowerCase().match(/[\d.]+\s*(?:cores?|v?cpus?|gi?b)(?!\S)|[^\s,·]+/g) ?? [];
  return sizes.filter((size) => words.every((word) => fits(size, word)));
}

function fits(size: Size, word: string): boolean {
  const [, amount, unit] = word.match(/^([\d.]+)\s*(cores?|v?cpus?|gi?b)$/) ?? [];
  if (!unit) return `${size.id} ${size.architecture} ${describe(size)}`.toLowerCase().includes(word);
  return Number(amount) === (unit.startsWith("g") ? Number((size.memoryBytes / GIB).toFixed(1)) : size.cores);
}
