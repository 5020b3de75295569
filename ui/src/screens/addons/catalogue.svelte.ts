// The catalogue as one profile sees it, and the dialog that has been opened from it.

import { untrack } from "svelte";
import { call } from "$lib/api/client";
import type { Addon, AddonOffer, Profile } from "$lib/api/generated";
import { Live } from "$lib/state/live.svelte";
import type { ClusterTab } from "$lib/state/router.svelte";
import { accounts, providerTitle } from "$lib/state/world.svelte";
import { sizeOf } from "../editor/draft";
import { addonsOf, isOwn } from "./entries";
import { isFrom, obstacleTo, titleOf, withNeeds } from "./offers";

/** `former` names the entry that is being changed. `offer` is absent for the user's own chart or manifest. */
export type Opened = { addon: Addon; offer?: AddonOffer; former?: string };
type Known = { profile: Profile | undefined; kubernetes?: string | null; installed?: string[] };

export class Catalogue {
  /** Folders that are shown, but enter the profile only with an add-on of theirs. */
  browsed = $state.raw<string[]>([]);
  opened = $state.raw<Opened>();
  /** Where the user returns to once a change is applied. */
  readonly tab?: ClusterTab;
  readonly #known: () => Known;
  readonly live = new Live(async () => {
    for (;;) {
      const folders = this.folders;
      const reading = call("addon_catalogue", { folders });
      await reading.catch(() => {});
      if (String(folders) === String(this.folders)) return reading;
    }
  });

  /** Within a component. */
  constructor(known: () => Known, tab?: ClusterTab) {
    this.tab = tab;
    this.#known = known;
    const folders = $derived(JSON.stringify(this.folders));
    $effect(() => {
      void folders;
      void untrack(this.live.refresh);
    });
  }

  get folders(): string[] {
    return [...new Set([...(this.#known().profile?.catalogues ?? []), ...this.browsed])];
  }

  get offers(): AddonOffer[] {
    return this.live.value ?? [];
  }

  get listed(): Addon[] {
    const { profile } = this.#known();
    return profile ? addonsOf(profile) : [];
  }

  /** What the profile lists, and all that comes with it. */
  get present(): string[] {
    const names = this.listed.map(({ name }) => name);
    return withNeeds([...names, ...(this.#known().installed ?? [])], this.offers);
  }

  /** The catalogue's entry, unless the profile gives the name to a chart or manifest of the user's own. */
  offerOf(name: string): AddonOffer | undefined {
    const own = this.listed.some((addon) => addon.name === name && isOwn(addon));
    return own ? undefined : this.offers.find((offer) => offer.name === name);
  }

  titleOf = (name: string) => titleOf(this.offers, name);

  obstacleTo(offer: AddonOffer) {
    const { profile, kubernetes } = this.#known();
    const providers = (profile?.pools ?? [])
      .filter((pool) => sizeOf(pool) > 0)
      .flatMap(({ account }) =>
        account ? (accounts.value?.find(({ name }) => name === account)?.provider ?? []) : "own",
      );
    const target = { kubernetes, providers: [...new Set(providers)], present: this.present };
    return obstacleTo(offer, this.offers, target, providerTitle);
  }

  /** The folder that the profile must gain for this add-on. */
  newFolderOf(offer: AddonOffer | undefined): string | undefined {
    return offer && this.browsed.findLast((folder) => isFrom(offer, folder));
  }

  open = (name: string) => {
    const listed = this.listed.find((addon) => addon.name === name);
    this.opened = { addon: listed ?? { name }, offer: this.offerOf(name), former: listed?.name };
  };

  openOwn = (source: "chart" | "manifest") => {
    this.opened = { addon: { name: "", [source]: "" } };
  };

  close = () => {
    this.opened = undefined;
  };
}
