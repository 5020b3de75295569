//! DigitalOcean's cloud controller. There are no instance identities, so it is given the account's own token.

use std::collections::BTreeMap;

use slipway_model::{Result, Secret};

use super::{api::Bearer, marks, vpc};
use crate::{Controller, Found, Site};

pub fn describe(account: &Bearer, site: &Site, made: &BTreeMap<String, Found>) -> Result<Controller> {
    let environment = [
        ("DO_ACCESS_TOKEN", account.token.expose()),
        // Its client adds the version's path.
        ("DO_OVERRIDE_URL", account.base.as_str().trim_end_matches("v2")),
        // With the bare id, its tag could not be told from those of DigitalOcean's managed clusters.
        ("DO_CLUSTER_ID", &marks::site_tag(&site.cluster_id, &site.region)),
        ("DO_CLUSTER_VPC_ID", vpc::id(site, made)?),
        ("REGION", &site.region),
        // Its usual type needs each Service's ports open to the world on every node.
        ("DEFAULT_LB_TYPE", "REGIONAL"),
    ];
    let command = [
        "/bin/digitalocean-cloud-controller-manager",
        &format!("--cluster-name={}", site.cluster_id),
        "--allocate-node-cidrs=false",
        "--configure-cloud-routes=false",
    ];
    Ok(Controller {
        image: "docker.io/digitalocean/digitalocean-cloud-controller-manager:v0.1.68".into(),
        command: command.map(Into::into).into(),
        environment: environment.map(|(name, value)| (name.into(), Secret::new(value))).into(),
        files: BTreeMap::new(),
    })
}
