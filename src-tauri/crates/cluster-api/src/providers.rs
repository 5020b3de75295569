//! Installs what the management cluster lacks of cert-manager, Cluster API and the OpenStack provider.

use serde_json::Value;
use slipway_backends::{Context, addons::Requisites, graph::Graph};
use slipway_cluster::Api;
use slipway_model::*;

use crate::{kinds::*, management::Management};

const CERT_MANAGER: &str = "cert-manager";
const CORE: &str = "cluster-api";
const OPERATOR: &str = "cluster-api-operator";
const PROVIDER: &str = "cluster-api-openstack";
const CERTIFICATE: Kind = Kind::new("cert-manager.io/v1", "Certificate");
const WEBHOOKS: Kind = Kind::new("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration");
const CORE_PROVIDER: Kind = Kind::new("operator.cluster.x-k8s.io/v1alpha2", "CoreProvider");
/// Each add-on, and the kinds by which it is recognised whoever installed it.
const SIGNS: [(&str, &[Kind]); 5] = [
    (CERT_MANAGER, &[CERTIFICATE]),
    (OPERATOR, &[CORE_PROVIDER]),
    (CORE, &[CLUSTER, CONFIG_TEMPLATE, CONTROL_PLANE]),
    ("openstack-resource-controller", &[Kind::new("openstack.k-orc.cloud/v1alpha1", "Image")]),
    (PROVIDER, &[OPENSTACK_CLUSTER]),
];

/// Returns the keys of the steps.
pub async fn add_steps(
    context: &Context,
    graph: &mut Graph,
    management: &Management,
    profile: &Profile,
) -> Result<Vec<String>> {
    let api = management.api().await?;
    let (unfinished, mut missing) = (Requisites::unfinished(&api).await?, Vec::new());
    for (addon, kinds) in SIGNS {
        let mut is_there = unfinished.iter().all(|name| name != addon);
        for kind in kinds {
            is_there = is_there && api.serves(kind.api_version, kind.name).await?;
        }
        if !is_there {
            missing.push(addon);
        }
    }
    if missing.contains(&CORE) || missing.contains(&PROVIDER) {
        check_not_installed_otherwise(&api, management.name(), missing.contains(&CORE)).await?;
        // Its definitions outlive it, and its webhook does not.
        if !missing.contains(&CERT_MANAGER) && !has_webhook(&api, CERTIFICATE.group()).await? {
            missing.push(CERT_MANAGER);
        }
    } else {
        // They serve only to install those two.
        missing.retain(|addon| ![OPERATOR, CERT_MANAGER].contains(addon));
    }
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    Requisites::observe(context, &management.record, &api, profile, PROVIDER).await?.add_steps(graph, &missing).await
}

async fn has_webhook(api: &Api, group: &str) -> Result<bool> {
    fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
        object[key].as_array().map(Vec::as_slice).unwrap_or_default()
    }
    let all = api.objects(WEBHOOKS.api_version, WEBHOOKS.name, "", "").await?;
    let rules = all.iter().flat_map(|each| items(each, "webhooks")).flat_map(|webhook| items(webhook, "rules"));
    let groups: Vec<_> = rules.flat_map(|rule| items(rule, "apiGroups")).filter_map(Value::as_str).collect();
    Ok(groups.contains(&group))
}

/// The operator would fight over a Cluster API that it did not install, and adds no provider to one.
async fn check_not_installed_otherwise(api: &Api, name: &str, lacks_core: bool) -> Result<()> {
    let group = format!("{}/", CLUSTER.group());
    let has_some = api.api_versions().await?.iter().any(|version| version.starts_with(&group));
    if !has_some || !api.objects(CORE_PROVIDER.api_version, CORE_PROVIDER.name, "", "").await?.is_empty() {
        return Ok(());
    }
    let (lacking, remedy) = match lacks_core {
        true => (
            "version v1beta2, or the kubeadm providers",
            "Bring it to v1.11 or newer there, with `clusterctl upgrade`.",
        ),
        false => ("the OpenStack provider", "Add that there: `clusterctl init --infrastructure openstack`."),
    };
    let cause = format!("{name} has a Cluster API that Slipway did not install, and that lacks {lacking}.");
    Err(Error::new(ErrorCode::Conflict, cause).about("host").remedy(remedy))
}
