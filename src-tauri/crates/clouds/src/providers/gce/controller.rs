//! kubernetes/cloud-provider-gcp: how it is run, and how what it made is found.
//!
//! It ignores the cluster's name, and marks nothing with it. But each of its firewall rules targets the site's network
//! tag, and the rule's name gives away those of the balancer's other parts.

use std::collections::BTreeMap;

use slipway_model::{Result, Secret, Version};

use super::{
    client::Project,
    kinds::FIREWALL,
    marks::{cluster_in_node_tag, node_tag},
    network,
    resources::Resource,
};
use crate::{Controller, Found, Kind, Site};

const CONFIGURATION: &str = "gce.conf";

/// Not every tag has an image, and a controller may be one minor release behind its API server.
fn release(kubernetes: Version) -> &'static str {
    match kubernetes.minor {
        ..=34 => "v33.1.1",
        35 => "v35.0.0",
        36 => "v36.0.7",
        37.. => "v37.0.1",
    }
}

impl Project {
    pub fn controller_of(&self, site: &Site, made: &BTreeMap<String, Found>, version: Version) -> Result<Controller> {
        let (network, subnet) = network::names(site, made)?;
        let configuration = [
            "[global]".into(),
            format!("project-id = {}", self.id),
            format!("network-name = {network}"),
            format!("subnetwork-name = {subnet}"),
            format!("node-tags = {}", node_tag(site)),
            format!("node-instance-prefix = {}", site.stem),
            "multizone = true\n".into(),
        ];
        Ok(Controller {
            image: format!("registry.k8s.io/cloud-provider-gcp/cloud-controller-manager:{}", release(version)),
            command: vec![
                "/cloud-controller-manager".into(),
                "--cloud-provider=gce".into(),
                format!("--cloud-config={}/{CONFIGURATION}", Controller::FOLDER),
                format!("--cluster-name={}", site.cluster_id),
                // By name, since its address allocator is on by default and fails when it has nothing to allocate.
                "--controllers=cloud-node-controller,cloud-node-lifecycle-controller,service-lb-controller".into(),
                "--allocate-node-cidrs=false".into(),
                "--configure-cloud-routes=false".into(),
                "--leader-elect=true".into(),
            ],
            environment: BTreeMap::new(),
            files: [(CONFIGURATION.into(), Secret::new(configuration.join("\n")))].into(),
        })
    }

    pub async fn controllers_own(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let rules = self.matching(region, FIREWALL, "name eq \"k8s-.*\"").await?;
        let rules: Vec<_> = rules.iter().filter_map(|rule| Some((rule, owner(rule, region)?))).collect();
        let found = |resource, id| Found { by_cluster: true, public: None, ..self.found(kind, resource, id) };
        if kind == FIREWALL {
            return Ok(rules.into_iter().map(|(rule, id)| found(rule, id)).collect());
        }
        let wanted = rules.into_iter().filter(|(_, id)| cluster.is_none_or(|cluster| cluster == *id));
        let owners: BTreeMap<_, _> = wanted.filter_map(|(rule, id)| Some((token(&rule.name)?, id))).collect();
        if owners.is_empty() {
            return Ok(Vec::new());
        }
        let listed = self.matching(region, kind, "name eq \"a[0-9a-f]{31}|k8s-.*\"").await?;
        Ok(listed.iter().filter_map(|each| Some(found(each, owners.get(token(&each.name)?)?))).collect())
    }
}

/// The cluster whose controller made the rule. A user's rule for the same tag has no such name.
fn owner<'a>(rule: &'a Resource, region: &str) -> Option<&'a str> {
    let [tag] = &rule.target_tags[..] else { return None };
    token(&rule.name).and(cluster_in_node_tag(tag, region))
}

/// What the names of a balancer's parts share: `a` and 31 digits of the Service's uid, or for parts that Services
/// share, the 16 digits that the controller drew for the cluster.
fn token(name: &str) -> Option<&str> {
    let is_hex = |word: &&str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    name.split('-').filter(is_hex).find(|word| word.len() == 16 || (word.len() == 32 && word.starts_with('a')))
}
