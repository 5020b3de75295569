//! How things are named and marked. Most kinds take no labels, so the mark is their description.

use aws_lc_rs::digest::{SHA256, digest};
use slipway_model::{Error, Result};

use crate::{MARK, Site, cluster_in_name};

/// RFC 1035, as Compute Engine demands of every name.
pub fn is_name(text: &str) -> bool {
    text.len() <= 63
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && !text.ends_with('-')
        && text.chars().all(|each| matches!(each, 'a'..='z' | '0'..='9' | '-'))
}

/// For what goes into a path or a filter.
pub fn check_region(region: &str) -> Result<()> {
    if is_name(region) {
        return Ok(());
    }
    Err(Error::bad_input("It is not the name of a region.").about(region).remedy("Write one such as europe-west4."))
}

/// It names the region, since networks, firewall rules and service accounts belong to none.
pub fn description(cluster: &str, region: &str) -> String {
    format!("{MARK}={cluster} region={region}")
}

pub fn cluster_in_description<'a>(text: &'a str, region: &str) -> Option<&'a str> {
    let (cluster, made_for) = text.strip_prefix(MARK)?.strip_prefix('=')?.split_once(" region=")?;
    (made_for == region).then_some(cluster)
}

/// An id that could not be a label's value is left out of filters, and compared afterwards.
fn plain(cluster: Option<&str>) -> Option<&str> {
    cluster.filter(|id| is_name(&format!("a{id}")))
}

pub fn description_filter(cluster: Option<&str>, region: &str) -> String {
    format!("description eq \"{}\"", description(plain(cluster).unwrap_or(".*"), region))
}

pub fn label_filter(cluster: Option<&str>) -> String {
    plain(cluster).map_or(format!("labels.{MARK}:*"), |id| format!("labels.{MARK} = \"{id}\""))
}

/// For what belongs to no region, as a cluster may have several in one project.
pub fn global_name(site: &Site, suffix: &str) -> String {
    site.name(&format!("{}-{suffix}", site.region))
}

/// Where a name has no room for the text itself.
pub fn abridged(text: &str, bytes: usize) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..bytes])
}

/// The network tag of all of a site's machines.
pub fn node_tag(site: &Site) -> String {
    site.marked_name(&abridged(&site.region, 4))
}

pub fn control_plane_tag(site: &Site) -> String {
    format!("{}-control", node_tag(site))
}

pub fn cluster_in_node_tag<'a>(tag: &'a str, region: &str) -> Option<&'a str> {
    cluster_in_name(tag).filter(|_| tag.ends_with(&format!("-{}", abridged(region, 4))))
}
