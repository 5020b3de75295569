// The catalogue as it is shown: its order, searching it, and what suits a cluster.

import type { AddonCategory, AddonOffer } from "$lib/api/generated";
import { groupBy, matches, naturally } from "$lib/format";

/** In the order in which they are shown. */
export const CATEGORIES: Record<AddonCategory, string> = {
  preset: "Presets",
  ingress: "Ingress",
  storage: "Storage",
  monitoring: "Monitoring",
  logging: "Logging",
  security: "Security",
  database: "Databases",
  backup: "Backup",
  scaling: "Scaling",
  cloud: "Cloud",
  hardware: "Hardware",
  application: "Applications",
  network: "Pod networks",
};

/** What is known of the cluster. The plan has the last word. */
export type Target = {
  kubernetes?: string | null;
  /** Of its pools, with `own` for the user's machines. Empty where that is not known. */
  providers: string[];
  /** The names of its add-ons, listed or needed. */
  present: string[];
};

/** `word` is for its tile. Unless it only `warns`, the add-on cannot be added. */
export type Obstacle = { word: string; why: string; warns?: boolean };

const minorOf = (version: string) => Number(version.split(".")[1]);

export const titleOf = (offers: AddonOffer[], name: string) =>
  offers.find((offer) => offer.name === name)?.title ?? name;

export function obstacleTo(
  offer: AddonOffer,
  offers: AddonOffer[],
  { kubernetes, providers, present }: Target,
  providerTitle: (provider: string) => string,
): Obstacle | undefined {
  if (offer.retired) {
    return { word: `Retired: use ${titleOf(offers, offer.retired.successor)}`, why: offer.retired.why };
  }
  if (offer.category === "network") {
    const why = "A pod network is chosen under Options when a cluster is created, and cannot be changed later.";
    return { word: "Chosen at creation", why };
  }
  if (offer.providers.length > 0 && providers.some((provider) => !offer.providers.includes(provider))) {
    const titles = (ids: string[]) => ids.map((id) => (id === "own" ? "your own machines" : providerTitle(id)));
    const where = titles(offer.providers).join(" or ");
    const elsewhere = titles(providers.filter((provider) => !offer.providers.includes(provider))).join(" and ");
    return { word: `Only on ${where}`, why: `It works only on ${where}, and this cluster has nodes on ${elsewhere}.` };
  }
  const rival = present.find(
    (name) =>
      offer.conflicts.includes(name) || offers.find((other) => other.name === name)?.conflicts.includes(offer.name),
  );
  if (rival) {
    const title = titleOf(offers, rival);
    return { word: `Conflicts with ${title}`, why: `It cannot run beside ${title}. Remove that first.` };
  }
  const { from, to } = offer.kubernetes;
  if (kubernetes && from && minorOf(kubernetes) < minorOf(from)) {
    return { word: `Needs Kubernetes ${from}`, why: `It needs Kubernetes ${from} or later, not ${kubernetes}.` };
  }
  if (kubernetes && to && minorOf(kubernetes) > minorOf(to)) {
    const why = `It is made for Kubernetes up to ${to}, and may not work on ${kubernetes}.`;
    return { word: `Made for Kubernetes up to ${to}`, why, warns: true };
  }
  return undefined;
}

/** Whether it came from this folder of a profile's `catalogues`, which may be its own or the one above. */
export function isFrom(offer: AddonOffer, folder: string): boolean {
  const partsOf = (path: string) => path.split(/[\\/]/).filter((part) => part && part !== "~");
  const own = partsOf(offer.folder ?? "");
  const wanted = partsOf(folder).join("/");
  const isIt = (path: string) => path === wanted || (folder.startsWith("~") && path.endsWith(`/${wanted}`));
  return offer.folder !== null && [own, own.slice(0, -1)].some((parts) => isIt(parts.join("/")));
}

/** All that comes with these, themselves included. */
export function withNeeds(names: string[], offers: AddonOffer[]): string[] {
  const all = new Set(names);
  for (const name of all) for (const need of offers.find((offer) => offer.name === name)?.needs ?? []) all.add(need);
  return [...all];
}

/** Those that match, by category. A retired one that matches brings its successor, and goes last. */
export function shelves(offers: AddonOffer[], search: string): [AddonCategory, AddonOffer[]][] {
  const found = offers.filter(({ name, title, purpose, category }) =>
    matches(search, name, title, purpose, CATEGORIES[category]),
  );
  const shown = offers
    .filter((offer) => found.some((each) => each === offer || each.retired?.successor === offer.name))
    .sort((a, b) => Number(a.retired !== null) - Number(b.retired !== null) || naturally(a.title, b.title));
  const groups = groupBy(shown, ({ category }) => category);
  return (Object.keys(CATEGORIES) as AddonCategory[]).flatMap((category) => {
    const group = groups.get(category);
    return group ? [[category, group]] : [];
  });
}
