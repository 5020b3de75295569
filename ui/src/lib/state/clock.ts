// The time, as something that effects and markup can follow.

import { createSubscriber } from "svelte/reactivity";

function ticking(milliseconds: number): () => number {
  const follow = createSubscriber((update) => {
    const timer = setInterval(update, milliseconds);
    return () => clearInterval(timer);
  });
  return () => {
    follow();
    return Date.now();
  };
}

export const now = ticking(500);
export const roughlyNow = ticking(20_000);
