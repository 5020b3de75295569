import type { BackendInfo } from "$lib/api/generated";
import { isNested } from "$lib/backends";

/** How certificates are renewed, which is never through the cluster's own API. */
export const renewalOf = (backend: BackendInfo) => (isNested(backend) ? "through its host" : "over SSH");
