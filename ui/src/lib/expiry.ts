// How near a certificate is to its end.

import type { BackendInfo } from "./api/generated";
import { can } from "./backends";
import { count } from "./format";
import { bad, good, type Look, warn } from "./status";

const DAY = 86_400_000;
/** The command line warns as early. */
const WARNING = 30 * DAY;

export function expiryLook(expiresAt: number, now: number): Look {
  const left = expiresAt - now;
  if (left <= 0) return bad("Expired");
  const days = Math.floor(left / DAY);
  if (days >= 2 * 365) return good(`${Math.floor(days / 365)} years left`);
  const words = days === 0 ? "Under a day left" : `${count(days, "day")} left`;
  return left > WARNING ? good(words) : warn(words);
}

/**
 * For a cluster's first certificate to expire, or Slipway's own credential where the backend shows no certificates.
 * Undefined while that is no concern.
 */
export function expiryWarning(expiresAt: number | null, backend: BackendInfo, now: number): Look | undefined {
  if (expiresAt === null || expiresAt - now > WARNING) return undefined;
  const what = can(backend, "certificates") ? "A certificate" : "The credential";
  if (expiresAt <= now) return bad(`${what} has expired`);
  const days = Math.floor((expiresAt - now) / DAY);
  return warn(`${what} expires ${days === 0 ? "within a day" : `in ${count(days, "day")}`}`);
}
