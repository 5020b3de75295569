//! The backends, and the clusters of a cloud's managed service.

use slipway_model::*;

interface! {
    calls {
        // It never changes while the program runs.
        backends() -> Vec<BackendInfo>;
        // Those that a draft's backend can install. Newest first.
        releases_for(profile: Profile) -> Vec<Release>;
        // Reads all of it, and fails if any part is damaged.
        inspect_bundle(path: String) -> BundleSummary;
        // In one region, or in all. The account's provider must be that of a backend that `lists`.
        account_clusters(account: String, region: Option<String>) -> AccountClusters;
        // One that Slipway knows already is returned as it is.
        import_listed(account: String, region: String, cluster: String, name: Option<String>) -> Cluster;
        // Null unless it is a nested cluster. It asks no API.
        tenancy(name: String) -> Option<Tenancy>;
    }
    streams {}
}
