//! Only Droplets and volumes take tags, and tags have no value, so every mark is a name: `slipway-CLUSTER-REGION`.

use crate::{Site, cluster_in_name};

/// The controller puts this before the id that it is given.
const CONTROLLER_PREFIX: &str = "k8s:";

pub fn site_tag(cluster: &str, region: &str) -> String {
    format!("slipway-{cluster}-{region}")
}

pub fn controller_tag(cluster: &str, region: &str) -> String {
    format!("{CONTROLLER_PREFIX}{}", site_tag(cluster, region))
}

pub fn name(site: &Site, suffix: &str) -> String {
    site.marked_name(&format!("{}-{suffix}", site.region))
}

pub fn control_plane_tag(site: &Site) -> String {
    name(site, "control-plane")
}

/// The cluster, if this is the name or tag of its site in this region. A region's slug has no hyphen.
pub fn cluster_of<'a>(name: &'a str, region: &str) -> Option<&'a str> {
    let cluster = cluster_in_name(name)?;
    let rest = name.strip_prefix(&site_tag(cluster, region))?;
    (rest.is_empty() || rest.starts_with('-')).then_some(cluster)
}

/// The same for the tag on what the cluster's controllers make.
pub fn cluster_behind<'a>(tag: &'a str, region: &str) -> Option<&'a str> {
    cluster_of(tag.strip_prefix(CONTROLLER_PREFIX)?, region)
}
