//! The OpenStack cloud controller. A server has no identity of its own, so it gets the account's credentials.

use std::collections::BTreeMap;

use slipway_model::{Result, Secret, Version};

use super::{
    balancer,
    client::Project,
    floating::network_behind_router,
    keystone::Service,
    network::Place,
    settings::{Domain, Floating, Login, Named},
};
use crate::{Controller, Found, Site};

const IMAGE: &str = "registry.k8s.io/provider-os/openstack-cloud-controller-manager";
/// By Kubernetes minor release. A later one gets the last.
const RELEASES: [(u32, &str); 4] = [(33, "v1.33.1"), (34, "v1.34.1"), (35, "v1.35.0"), (36, "v1.36.0")];

type Section<'a> = Vec<(String, &'a str)>;

pub async fn controller(
    project: &Project,
    site: &Site,
    made: &BTreeMap<String, Found>,
    kubernetes: Version,
) -> Result<Controller> {
    let settings = project.settings();
    let Ok(provider) = balancer::provider(project, &site.region).await? else {
        return Ok(configured(project, site, None, kubernetes));
    };
    // Left to itself, it takes the first external network, which the subnet's router may not lead to.
    let external = if settings.floating != Floating::None {
        let neutron = project.client(Service::Neutron, &site.region).await?;
        Some(network_behind_router(&neutron, settings, site, made).await?)
    } else {
        None
    };
    let subnet = Place::of(site, made)?.subnet;
    let balancers = Balancers { provider: &provider, subnet, external_network: external.as_deref() };
    Ok(configured(project, site, Some(balancers), kubernetes))
}

/// Where Services get their balancers.
pub struct Balancers<'a> {
    pub provider: &'a str,
    pub subnet: &'a str,
    pub external_network: Option<&'a str>,
}

pub fn configured(project: &Project, site: &Site, balancers: Option<Balancers<'_>>, kubernetes: Version) -> Controller {
    let (settings, ca_file) = (project.settings(), format!("{}/ca.pem", Controller::FOLDER));
    let mut global = section([
        ("auth-url", settings.auth_url.as_str()),
        ("region", &site.region),
        ("os-endpoint-type", &settings.interface),
    ]);
    global.extend(login(&settings.login));
    global.extend(settings.ca.as_ref().map(|_| ("ca-file".into(), &*ca_file)));

    let external = balancers.as_ref().and_then(|balancers| balancers.external_network);
    let mut balancers = match balancers {
        Some(Balancers { provider, subnet, .. }) => section([
            ("lb-provider", provider),
            ("subnet-id", subnet),
            ("internal-lb", if external.is_none() { "true" } else { "false" }),
            // Slipway's own groups open no node port.
            ("manage-security-groups", "true"),
            ("create-monitor", "true"),
        ]),
        // It would exit for want of Octavia.
        None => section([("enabled", "false")]),
    };
    balancers.extend(external.map(|id| (String::from("floating-network-id"), id)));

    let config = render("Global", &global) + &render("LoadBalancer", &balancers);
    let mut files = BTreeMap::from([("cloud.conf".into(), Secret::new(config))]);
    files.extend(settings.ca.as_ref().map(|pem| ("ca.pem".into(), Secret::new(format!("{pem}\n")))));
    let (_, release) = RELEASES.iter().rfind(|(minor, _)| *minor <= kubernetes.minor).unwrap_or(&RELEASES[0]);
    let command = [
        "/bin/openstack-cloud-controller-manager",
        "--cloud-provider=openstack",
        &format!("--cloud-config={}/cloud.conf", Controller::FOLDER),
        &format!("--cluster-name={}", site.cluster_id),
        "--allocate-node-cidrs=false",
        "--configure-cloud-routes=false",
        "--use-service-account-credentials=false",
        "--bind-address=127.0.0.1",
    ]
    .map(String::from);
    Controller { image: format!("{IMAGE}:{release}"), command: command.into(), environment: BTreeMap::new(), files }
}

fn login(login: &Login) -> Section<'_> {
    let (secret, mut lines) = match login {
        Login::Password { user, password, project } => {
            let lines = [named(user, "user", "username"), named(project, "tenant", "tenant-name")].concat();
            (("password", password), lines)
        }
        Login::Application { id, secret } => {
            (("application-credential-secret", secret), section([("application-credential-id", &**id)]))
        }
        Login::ApplicationByName { user, name, secret } => {
            let lines = [named(user, "user", "username"), section([("application-credential-name", &**name)])].concat();
            (("application-credential-secret", secret), lines)
        }
    };
    lines.push((secret.0.into(), secret.1.expose()));
    lines
}

fn named<'a>(named: &'a Named, what: &str, name_key: &str) -> Section<'a> {
    let (name, form, domain) = match named {
        Named::Id(id) => return vec![(format!("{what}-id"), id)],
        Named::Name(name, Domain::Id(domain)) => (name, "id", domain),
        Named::Name(name, Domain::Name(domain)) => (name, "name", domain),
    };
    vec![(name_key.into(), name), (format!("{what}-domain-{form}"), domain)]
}

fn section<'a, const N: usize>(lines: [(&str, &'a str); N]) -> Section<'a> {
    lines.map(|(key, value)| (key.into(), value)).into()
}

/// In git-config's syntax, where `#` and `;` begin comments outside quotes.
fn render(title: &str, lines: &Section<'_>) -> String {
    let escaped = |value: &str| value.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
    let lines: String = lines.iter().map(|(key, value)| format!("{key} = \"{}\"\n", escaped(value))).collect();
    format!("[{title}]\n{lines}")
}
