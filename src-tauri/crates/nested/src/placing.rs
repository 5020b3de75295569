//! What the host's nodes decide: where etcd's data and the syncer go, and where the API is reached.

use ipnet::Ipv4Net;
use serde_json::Value;
use slipway_backends::{Context, kubeadm::layout::Member};
use slipway_cluster::labels::CONTROL_PLANE;
use slipway_model::{BackendKind, Error, ErrorCode, Pool, Result, profile::TenantAccess};
use slipway_syncer::image::Image;

use crate::{
    design::{Folder, Loaded, Storage, seed},
    host::{Host, is_ready, items, name_of},
};

pub const HOSTNAME: &str = "kubernetes.io/hostname";
const ARCHITECTURE: &str = "kubernetes.io/arch";
const DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";
/// Enough for one to be left while another is down and a third is drained.
const MOST_NODES: usize = 3;

pub struct Placing<'a> {
    context: &'a Context,
    host: &'a Host,
    nodes: Vec<Value>,
    members: Vec<Member>,
}

/// The host's machines that Slipway can log in to.
pub fn members(context: &Context, host: &Host) -> Result<Vec<Member>> {
    match host.record.profile.backend() {
        BackendKind::Kubeadm => Member::recorded(context, &host.record),
        _ => Ok(Vec::new()),
    }
}

pub fn label<'a>(node: &'a Value, key: &str) -> Option<&'a str> {
    node["metadata"]["labels"][key].as_str()
}

pub fn architecture(node: &Value) -> &str {
    label(node, ARCHITECTURE).unwrap_or("amd64")
}

fn takes_pods(node: &Value) -> bool {
    let is_tainted = items(&node["spec"]["taints"]).any(|taint| taint["effect"] != "PreferNoSchedule");
    is_ready(node) && !is_tainted && node["spec"]["unschedulable"] != true && is_linux(node)
}

fn is_linux(node: &Value) -> bool {
    label(node, "kubernetes.io/os").is_none_or(|system| system == "linux")
}

fn address<'a>(node: &'a Value, kind: &str) -> Option<&'a str> {
    items(&node["status"]["addresses"]).find(|each| each["type"] == kind)?["address"].as_str()
}

impl<'a> Placing<'a> {
    pub async fn observe(context: &'a Context, host: &'a Host) -> Result<Self> {
        let nodes = host.api().await?.objects("v1", "Node", "", "").await?;
        Ok(Self { context, host, nodes, members: members(context, host)? })
    }

    fn member(&self, node: &Value) -> Option<&Member> {
        self.members.iter().find(|member| member.is_node() && member.node == name_of(node))
    }

    fn no_node(&self) -> Error {
        Error::new(ErrorCode::Capacity, format!("{} has no node that takes pods.", self.host.name()))
            .about("host")
            .remedy("It needs one that is Ready, and neither cordoned nor tainted.")
    }

    pub async fn storage(&self, tenant: &str, given: Option<&str>, replicas: u8) -> Result<Storage> {
        let classes = self.host.api().await?.objects("storage.k8s.io/v1", "StorageClass", "", "").await?;
        let names: Vec<&str> = classes.iter().map(name_of).collect();
        if let Some(given) = given.filter(|given| !names.contains(given)) {
            let remedy = match names.is_empty() {
                true => "It has none. Leave the key out, for a folder on a node.".to_owned(),
                false => format!("It has {}.", names.join(", ")),
            };
            let error = Error::bad_input(format!("{} has no storage class `{given}`.", self.host.name()));
            return Err(error.about("nested.storageClass").remedy(remedy));
        }
        let usual = classes.iter().find(|class| class["metadata"]["annotations"][DEFAULT_CLASS] == "true");
        if let Some(class) = given.or(usual.map(name_of)) {
            return Ok(Storage::Class(class.to_owned()));
        }
        let fit: Vec<&Value> = self.nodes.iter().filter(|node| takes_pods(node)).collect();
        if fit.is_empty() {
            return Err(self.no_node());
        }
        let folder = |index: u8| {
            let node = fit[(seed(tenant) % fit.len() + usize::from(index)) % fit.len()];
            Folder { node: name_of(node).into(), hostname: label(node, HOSTNAME).unwrap_or(name_of(node)).into() }
        };
        Ok(Storage::Folders((0..replicas).map(folder).collect()))
    }

    /// A node port, if this computer reaches the host's API at a node and no cloud's firewall stands between.
    pub async fn access(&self) -> Result<TenantAccess> {
        let (host, kind) = (&self.host.record, self.host.record.profile.backend());
        let is_open = if host.profile.pools.iter().any(Pool::is_on_cloud) {
            false
        } else if kind == BackendKind::Kubeadm {
            !self.context.backend(kind)?.access(self.context, host).await?.through_tunnel
        } else {
            let api = self.host.api().await?;
            let mut addresses = self.nodes.iter().filter_map(|node| self.entrance(node));
            addresses.any(|address| api.server().contains(&format!("//{address}:")))
        };
        Ok(if is_open { TenantAccess::NodePort } else { TenantAccess::PortForward })
    }

    fn entrance(&self, node: &Value) -> Option<String> {
        let known = self.member(node).map(|member| member.external.clone());
        known.or(address(node, "ExternalIP").or(address(node, "InternalIP")).map(str::to_owned))
    }

    /// Those from `before` stay while one of them exists, since a new one restarts the API servers.
    pub fn entrances(&self, access: TenantAccess, before: &[String]) -> Vec<String> {
        if access != TenantAccess::NodePort {
            return Vec::new();
        }
        let mut nodes: Vec<&Value> = self.nodes.iter().collect();
        // Control planes are replaced least often.
        nodes.sort_by_key(|node| (!is_ready(node), label(node, CONTROL_PLANE).is_none()));
        let all: Vec<String> = nodes.into_iter().filter_map(|node| self.entrance(node)).collect();
        let kept: Vec<String> = before.iter().filter(|known| all.contains(*known)).cloned().collect();
        if kept.is_empty() { all.into_iter().take(MOST_NODES).collect() } else { kept }
    }

    pub fn pod_ranges(&self) -> Vec<Ipv4Net> {
        let ranges = self.nodes.iter().flat_map(|node| items(&node["spec"]["podCIDRs"]));
        Ipv4Net::aggregate(&ranges.filter_map(|range| range.as_str()?.parse().ok()).collect())
    }

    /// `None` if Slipway cannot log in to the nodes, or has no image for any of them.
    pub async fn syncer_image(&self, before: Option<&Loaded>) -> Result<Option<(Loaded, Image)>> {
        if self.members.is_empty() {
            return Ok(None);
        }
        let had = |node: &Value| before.is_some_and(|before| before.nodes.iter().any(|each| each == name_of(node)));
        // One that is only cordoned stays, so that a drain of the host moves no image.
        let is_fit = |node: &&Value| self.member(node).is_some() && (takes_pods(node) || (had(node) && is_ready(node)));
        let mut fit: Vec<&Value> = self.nodes.iter().filter(is_fit).collect();
        if fit.is_empty() {
            return Err(self.no_node());
        }
        fit.sort_by_key(|node| !had(node));
        let mut tried: Vec<&str> = Vec::new();
        for node in &fit {
            let kind = architecture(node);
            if tried.contains(&kind) {
                continue;
            }
            tried.push(kind);
            let (wanted, folder) = (kind.to_owned(), self.context.store.folder().to_owned());
            let found = tokio::task::spawn_blocking(move || Image::find(&wanted, &folder)).await;
            if let Some(image) = found.map_err(Error::internal)?? {
                let alike = fit.iter().filter(|node| architecture(node) == kind).take(MOST_NODES);
                let mut nodes: Vec<String> = alike.map(|node| name_of(node).to_owned()).collect();
                nodes.sort();
                return Ok(Some((Loaded { reference: image.reference.clone(), nodes }, image)));
            }
        }
        Ok(None)
    }
}

pub fn no_image(host: &Host) -> Error {
    Error::bad_input(format!("Slipway cannot put the syncer's image onto the nodes of {}.", host.name()))
        .about("nested.syncer")
        .remedy(
            "Push the image of `slipway sync --write-image` to a registry, and give `nested.templates.syncer.image`.",
        )
}
