// A profile's sources, as they are typed and read.

import type { BundleRequest } from "$lib/api/client";
import type { Sources } from "$lib/api/generated";
import { commandLine, count } from "$lib/format";

export const wordsOf = (mirrors: Sources["mirrors"]) =>
  mirrors && Object.entries(mirrors).map(([registry, address]) => `${registry}=${address}`);

/** A word without an address is kept, so that validation says what it lacks. */
export function mirrorsOf(words: string[] | undefined): Sources["mirrors"] {
  const pairs = words?.map((word) => word.split("=")).map(([registry, ...rest]) => [registry, rest.join("=")]);
  return pairs && Object.fromEntries(pairs);
}

export function describe({ bundle, proxy, mirrors, authorities }: Sources = {}): string {
  const [mirrored, trusted] = [Object.keys(mirrors ?? {}).length, authorities?.length ?? 0];
  const parts = [
    bundle ? `The bundle ${bundle}` : "The internet",
    proxy && `the proxy ${proxy.url}`,
    mirrored > 0 && count(mirrored, "mirror"),
    trusted > 0 && count(trusted, "private CA"),
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}

export function commandOf(name: string, request: BundleRequest): string {
  const each = (flag: string, values: string[]) => values.flatMap((value) => [flag, value]);
  return commandLine(
    ...["slipway", "bundle", `${name}.yaml`, "--to", `${name}.bundle`],
    ...each("--architecture", request.architectures),
    ...each("--release", request.releases),
    ...each("--packages", request.packages),
    ...each("--skip-image", request.skipImages),
    ...each("--computer", request.computer ? [request.computer] : []),
  );
}
