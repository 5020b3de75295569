// A file that is dropped on the window is a kubeconfig, unless an open dialog is waiting for something else.

import { onMount } from "svelte";

type Taker = { invitation: string; take: (paths: string[]) => void };

let current = $state.raw<Taker>();

export const dropTaker = () => current;

/** For as long as the calling component lives. */
export function takeDrops(taker: Taker) {
  onMount(() => {
    current = taker;
    return () => {
      if (current === taker) current = undefined;
    };
  });
}
