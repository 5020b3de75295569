//! What can be found wrong with a profile's add-ons without the catalogue.

use std::collections::HashSet;

use super::{Addon, Profile, validate::Problems};

pub const MAX_ADDONS: usize = 200;
/// Helm's limit for a release.
pub const LONGEST_ADDON_NAME: usize = 53;
const TIMEOUTS: std::ops::RangeInclusive<u32> = 10..=7200;

impl Problems {
    pub(super) fn addons(&mut self, profile: &Profile) {
        let addons = profile.addons();
        if addons.len() > MAX_ADDONS {
            return self.add(
                "addons",
                format!("A cluster has at most {MAX_ADDONS} add-ons."),
                "Put some in one chart.",
            );
        }
        let mut names = HashSet::new();
        for (index, addon) in addons.iter().enumerate() {
            let path = format!("addons[{index}]");
            self.name(&path, &addon.name);
            if addon.name.len() > LONGEST_ADDON_NAME {
                self.add(&path, format!("The name is over {LONGEST_ADDON_NAME} characters long."), "Shorten it.");
            }
            if !names.insert(&addon.name) {
                self.add(&path, format!("`{}` is listed twice.", addon.name), "Keep one of them.");
            }
            self.addon_keys(&path, addon);
            self.addon_source(&path, addon);
        }
    }

    fn addon_keys(&mut self, path: &str, addon: &Addon) {
        let (is_own, is_manifest) = (addon.has_source(), addon.manifest.is_some());
        let misplaced = [
            ("chart", addon.chart.is_some() && is_manifest, "An add-on is a chart or a manifest, not both."),
            ("options", addon.options.is_some() && is_own, "Only the catalogue's add-ons have options."),
            ("repository", addon.repository.is_some() && addon.chart.is_none(), "`repository` goes with `chart`."),
            ("namespace", addon.namespace.is_some() && !is_own, "The catalogue fixes this add-on's namespace."),
            ("values", addon.values.is_some() && is_manifest, "A manifest takes no values."),
            ("secrets", addon.secrets.is_some() && is_manifest, "A manifest takes no values."),
            ("version", addon.version.is_some() && is_manifest, "A manifest has no versions to choose from."),
        ];
        for (key, _, cause) in misplaced.into_iter().filter(|(_, is_misplaced, _)| *is_misplaced) {
            self.add(&format!("{path}.{key}"), cause, format!("Remove `{key}`."));
        }
        if let Some(namespace) = &addon.namespace {
            self.name(&format!("{path}.namespace"), namespace);
        }
        if addon.timeout.is_some_and(|seconds| !TIMEOUTS.contains(&seconds)) {
            let remedy = format!("Use {} to {}.", TIMEOUTS.start(), TIMEOUTS.end());
            self.add(&format!("{path}.timeout"), "This is not a time to wait, in seconds.", remedy);
        }
        for key in addon.secrets.iter().flatten().map(|(key, _)| key).filter(|key| key.split('.').any(str::is_empty)) {
            let cause = format!("`{key}` is not the path of a value.");
            self.add(&format!("{path}.secrets"), cause, "Write one such as auth.password.");
        }
    }

    fn addon_source(&mut self, path: &str, addon: &Addon) {
        let sources = [("chart", &addon.chart), ("manifest", &addon.manifest), ("repository", &addon.repository)];
        for (key, source) in sources.into_iter().filter_map(|(key, source)| Some((key, source.as_deref()?))) {
            let path = format!("{path}.{key}");
            let (scheme, rest) = source.split_once("://").unwrap_or_default();
            if source.trim().is_empty() {
                self.add(&path, format!("`{key}` is empty."), "Give a value, or leave the key out.");
            } else if !matches!((key, scheme), (_, "https") | ("chart", "oci" | "") | ("manifest", "")) {
                let remedy = "Use an https:// address. For a registry, write `chart: oci://HOST/PATH/NAME` alone.";
                self.add(&path, "Slipway does not download from such an address.", remedy);
            } else if rest.split('/').next().is_some_and(|host| host.contains('@')) {
                let remedy = "Download the file and give its path, or sign in with `helm registry login`.";
                self.add(&path, "The address holds a login, and a profile holds no secrets.", remedy);
            } else if key != "repository" && scheme == "https" && addon.sha256.is_none() {
                self.add(&path, "A download needs its checksum.", "Add `sha256`, with what `sha256sum` prints for it.");
            }
        }
        let is_checksum = |text: &String| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        if addon.sha256.as_ref().is_some_and(|text| !is_checksum(text)) {
            self.add(&format!("{path}.sha256"), "This is not a SHA-256 checksum.", "Give its 64 hexadecimal digits.");
        }
    }
}
