//! What another program needs to know to build a cluster in the project, as Cluster API's provider does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use slipway_model::{Error, ErrorCode, Result, Secret, Version};

use super::{
    balancer,
    client::Project,
    floating::{external_network_among, router_of},
    keystone::Service,
    kinds::mark,
    settings::{Domain, Floating, Login, Named},
};
use crate::{MARK, Site, http::gone_is_none};

/// The entry's name in [`clouds_yaml`].
pub const CLOUD_NAME: &str = "openstack";
/// As Magnum's drivers and Unikorn name it.
const RELEASE_PROPERTIES: [&str; 2] = ["kube_version", "unikorn:kubernetes_version"];

/// How a cluster's API is reached from outside its network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frontage {
    /// One of Octavia's that obeys an allow-list.
    pub balancer_provider: String,
    /// None if the account reaches machines at their fixed addresses.
    pub external_network: Option<String>,
    /// That of the user's own subnet, if the project can see it.
    pub router: Option<String>,
}

/// `external` is the id or name of a network that is to be used instead of the account's.
pub async fn frontage(project: &Project, site: &Site, external: Option<&str>) -> Result<Frontage> {
    let balancer_provider = balancer::provider(project, &site.region).await?.map_err(|why| {
        Error::new(ErrorCode::Unsupported, format!("The API needs a balancer that limits who connects. {why}"))
            .remedy("Use another region, or the kubeadm backend.")
    })?;
    let named = external.map(|name| Floating::Named(name.into()));
    let floating = named.as_ref().unwrap_or(&project.settings().floating);
    if *floating == Floating::None {
        return Ok(Frontage { balancer_provider, ..Frontage::default() });
    }
    let neutron = project.client(Service::Neutron, &site.region).await?;
    let routed = match site.existing_subnet(None) {
        Some(subnet) => router_of(&neutron, &subnet.id).await?,
        None => None,
    };
    let (router, behind_router) = routed.unzip();
    let network = match behind_router {
        Some(network) if external.is_none() => network,
        behind_router => {
            let network = external_network_among(&neutron, floating, "`clusterApi.externalNetwork`").await?;
            if behind_router.is_some_and(|other| other != network) {
                return Err(Error::bad_input("The subnet's router leads to another external network.")
                    .remedy("Leave `clusterApi.externalNetwork` out."));
            }
            network
        }
    };
    Ok(Frontage { balancer_provider, external_network: Some(network), router })
}

/// Those by which Slipway lists a cluster's servers.
pub fn tags(cluster: &str) -> [String; 2] {
    [MARK.into(), mark(cluster)]
}

/// The account's login. It is JSON, which is YAML too, and needs no thought about quoting.
pub fn clouds_yaml(project: &Project, region: &str) -> Secret {
    let settings = project.settings();
    let mut auth = Map::from_iter([("auth_url".to_owned(), json!(settings.auth_url.as_str()))]);
    let mut set = |key: &str, value: &str| drop(auth.insert(key.into(), value.into()));
    let kind = match &settings.login {
        Login::Password { user, password, project } => {
            set_named(&mut set, user, "user", "username");
            set_named(&mut set, project, "project", "project_name");
            set("password", password.expose());
            "v3password"
        }
        Login::Application { id, secret } => {
            set("application_credential_id", id);
            set("application_credential_secret", secret.expose());
            "v3applicationcredential"
        }
        Login::ApplicationByName { user, name, secret } => {
            set_named(&mut set, user, "user", "username");
            set("application_credential_name", name);
            set("application_credential_secret", secret.expose());
            "v3applicationcredential"
        }
    };
    let cloud = json!({"auth_type": kind, "auth": auth, "region_name": region, "endpoint_type": settings.interface});
    Secret::new(json!({"clouds": {CLOUD_NAME: cloud}}).to_string())
}

fn set_named(set: &mut impl FnMut(&str, &str), named: &Named, what: &str, name_key: &str) {
    match named {
        Named::Id(id) => set(&format!("{what}_id"), id),
        Named::Name(name, domain) => {
            set(name_key, name);
            match domain {
                Domain::Id(id) => set(&format!("{what}_domain_id"), id),
                Domain::Name(name) => set(&format!("{what}_domain_name"), name),
            }
        }
    }
}

/// By the flavour's name.
pub async fn extra_specs(project: &Project, region: &str) -> Result<BTreeMap<String, BTreeMap<String, String>>> {
    #[derive(Deserialize)]
    struct Flavour {
        name: String,
        #[serde(default)]
        extra_specs: BTreeMap<String, String>,
    }
    let flavours = project.client(Service::Nova, region).await?.list::<Flavour>("flavors/detail", &[]).await?;
    Ok(flavours.into_iter().map(|flavour| (flavour.name, flavour.extra_specs)).collect())
}

/// The Kubernetes that an image says it has. An image may be withdrawn while its machines still run.
pub async fn image_release(project: &Project, region: &str, id: &str) -> Result<Option<Version>> {
    let glance = project.client(Service::Glance, region).await?;
    let Some(reply) = gone_is_none(glance.get("read the image", "images", &[id]).await)? else { return Ok(None) };
    Ok(release_in(&reply.json::<Value>()?))
}

/// From its properties, or else from a name such as `ubuntu-2404-kube-v1.34.3`.
pub fn release_in(image: &Value) -> Option<Version> {
    let exact = |text: &str| Version::try_from(text.to_owned()).ok();
    let stated = RELEASE_PROPERTIES.iter().find_map(|key| exact(image[*key].as_str()?));
    stated.or_else(|| {
        let words = image["name"].as_str()?.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        // A lower number is that of the image itself, or of its container runtime.
        words.filter_map(|word| exact(word.trim_matches('.'))).find(|release| release.minor >= 20)
    })
}
