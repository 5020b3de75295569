//! Add-ons. They are installed, changed and removed by applying the cluster's profile, an imported cluster's too.

use slipway_model::*;

interface! {
    calls {
        // Slipway's own, with those in the `folders` of a profile's `catalogues`.
        addon_catalogue(folders: Vec<String>) -> Vec<AddonOffer>;
        // Asks no machine and no cluster. A subject is a key's path, such as `addons[0].options.replicas`.
        addon_problems(profile: Profile) -> Vec<Error>;
        // Asks the cluster's API.
        addons(name: String) -> Vec<AddonStatus>;
        // Reveals a secret that Slipway made up.
        addon_secret(name: String, addon: String, option: String) -> String;
    }
    streams {}
}
