//! Hetzner's cloud controller. There are no instance identities, so it is given the account's own token.

use std::collections::BTreeMap;

use slipway_model::{Result, Secret, Version};

use super::{api::Bearer, parts::network_id};
use crate::{Controller, Found, Site};

pub fn describe(
    account: &Bearer,
    site: &Site,
    made: &BTreeMap<String, Found>,
    kubernetes: Version,
) -> Result<Controller> {
    // From the table of supported versions in the controller's documentation.
    let release = match kubernetes.minor {
        ..=30 => "v1.26.0",
        31 => "v1.29.2",
        32 => "v1.30.1",
        _ => "v1.35.0",
    };
    let mut environment = vec![
        ("HCLOUD_TOKEN", account.token.expose().into()),
        ("HCLOUD_ENDPOINT", account.base.to_string()),
        ("HCLOUD_NETWORK", network_id(site, made)?.to_string()),
        ("HCLOUD_NETWORK_ROUTES_ENABLED", "false".into()),
        ("HCLOUD_LOAD_BALANCERS_LOCATION", site.region.clone()),
        // The firewalls keep node ports closed on the public interface.
        ("HCLOUD_LOAD_BALANCERS_USE_PRIVATE_IP", "true".into()),
    ];
    let subnet = site.existing_subnet(None);
    environment.extend(subnet.map(|own| ("HCLOUD_LOAD_BALANCERS_PRIVATE_SUBNET_IP_RANGE", own.range.to_string())));
    let command = [
        "/bin/hcloud-cloud-controller-manager",
        "--cloud-provider=hcloud",
        &format!("--cluster-name={}", site.cluster_id),
        "--allow-untagged-cloud",
        "--allocate-node-cidrs=false",
        "--configure-cloud-routes=false",
        "--webhook-secure-port=0",
    ];
    Ok(Controller {
        image: format!("docker.io/hetznercloud/hcloud-cloud-controller-manager:{release}"),
        command: command.map(Into::into).into(),
        environment: environment.into_iter().map(|(name, value)| (name.into(), Secret::new(value))).collect(),
        files: BTreeMap::new(),
    })
}
