//! cloud-provider-azure, signed in as the control planes' managed identity.

use std::collections::BTreeMap;

use serde_json::json;
use slipway_model::{Error, Result, Secret, Version};

use super::{
    arm::Arm,
    parts::{self, WORKER_FIREWALL, needs},
    resource::CLIENT_ID,
};
use crate::{Controller, Found, MARK, Site};

const IMAGE: &str = "mcr.microsoft.com/oss/v2/kubernetes/azure-cloud-controller-manager";
const CONFIGURATION: &str = "azure.json";

/// Those that its own Helm chart names. A newer Kubernetes gets the last.
fn release(kubernetes: Version) -> &'static str {
    match kubernetes.minor {
        ..=33 => "v1.33.12",
        34 => "v1.34.9",
        35 => "v1.35.4",
        _ => "v1.36.0",
    }
}

pub async fn controller(
    arm: &Arm,
    site: &Site,
    made: &BTreeMap<String, Found>,
    kubernetes: Version,
) -> Result<Controller> {
    let subnet = parts::subnet_id(site, made)?;
    let [_, _, _, _, network_group, _, _, _, network, _, subnet] = subnet.split('/').collect::<Vec<_>>()[..] else {
        return Err(Error::internal(format!("`{subnet}` is not the id of a subnet.")));
    };
    let configuration = json!({
        "cloud": arm.principal().environment.name_for_controller,
        "tenantId": arm.principal().tenant,
        "subscriptionId": arm.subscription().await?,
        "useManagedIdentityExtension": true,
        "userAssignedIdentityID": parts::more(needs(made, parts::IDENTITY.id)?, CLIENT_ID)?,
        "location": site.region,
        "resourceGroup": needs(made, parts::GROUP.id)?.name,
        "vnetResourceGroup": network_group,
        "vnetName": network,
        "subnetName": subnet,
        "securityGroupName": needs(made, WORKER_FIREWALL)?.name,
        "vmType": "standard",
        "loadBalancerSku": "standard",
        // Each machine goes out through its own address.
        "disableOutboundSNAT": true,
        // It asks Resource Manager about nodes, so none of them needs cloud-node-manager.
        "useInstanceMetadata": false,
        "tags": format!("{MARK}={}", site.cluster_id),
    });
    Ok(Controller {
        image: format!("{IMAGE}:{}", release(kubernetes)),
        command: vec![
            "cloud-controller-manager".into(),
            "--cloud-provider=azure".into(),
            format!("--cloud-config={}/{CONFIGURATION}", Controller::FOLDER),
            format!("--cluster-name={}", site.cluster_id),
            "--allocate-node-cidrs=false".into(),
            "--configure-cloud-routes=false".into(),
            "--leader-elect=true".into(),
        ],
        environment: BTreeMap::new(),
        files: [(CONFIGURATION.into(), Secret::new(configuration.to_string()))].into(),
    })
}
