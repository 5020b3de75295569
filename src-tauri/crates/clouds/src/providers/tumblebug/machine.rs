//! Machines. Each is an infra with one node, so that its making, failure and removal hold up no other.

use std::collections::BTreeSet;

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    NAME,
    api::{Server, or_empty},
    faults, firewall, key, network,
    parts::{self, MACHINE},
};
use crate::{
    Found, MARK, Machine, Order, Part, Progress, State,
    http::{gone_is_none, poll},
};

pub const PART: &str = "machine";
/// An infra's own record does not say where it is.
const CONNECTION_LABEL: &str = "slipway-connection";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    id: String,
    infra_id: String,
    description: String,
    connection_name: String,
    status: String,
    system_message: String,
    region: Place,
    #[serde(rename = "publicIP")]
    public: String,
    #[serde(rename = "privateIP")]
    private: String,
    ssh_port: u16,
    node_user_name: String,
    ssh_host_key_info: Option<HostKey>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    zone: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HostKey {
    key_type: String,
    host_key: String,
}

#[derive(Deserialize)]
struct Infras {
    #[serde(deserialize_with = "or_empty")]
    results: Vec<Infra>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Infra {
    id: String,
    description: String,
}

impl Node {
    fn state(&self) -> State {
        match &*self.status {
            "Running" => State::Ready,
            "Suspending" | "Suspended" => State::Stopped,
            "Terminating" | "Terminated" => State::Leaving,
            // One that has had an address may be a working node on which some action failed.
            "Failed" if self.public.is_empty() => State::Failed,
            _ => State::Pending,
        }
    }

    fn found(&self, namespace: &str) -> Option<Found> {
        let some = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let host_key = self.ssh_host_key_info.as_ref().filter(|key| !key.host_key.is_empty());
        let more = [
            ("user", some(&self.node_user_name)),
            ("port", (self.ssh_port != 0).then(|| self.ssh_port.to_string())),
            ("host-key", host_key.map(|key| format!("{} {}", key.key_type, key.host_key))),
        ];
        Some(Found {
            state: self.state(),
            zone: some(&self.region.zone),
            public: some(&self.public),
            private: self.private.parse().ok(),
            provider_id: Some(format!("tumblebug://{namespace}/{}", self.infra_id)),
            more: more.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect(),
            ..Found::new(MACHINE, &self.infra_id, &self.infra_id, parts::cluster_in(&self.description)?)
        })
    }
}

pub fn part(machine: &Machine) -> Part {
    Part::new(MACHINE, PART, machine.name.clone(), format!("an infra with one {} node", machine.size.id))
}

impl Server {
    /// From the server's records alone. Its list of infras would ask the clouds about everyone's nodes.
    pub async fn machines(&self, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
        let marked = cluster.map_or_else(|| format!("{MARK} exists"), parts::mark);
        let selector =
            format!("sys.namespace={},{CONNECTION_LABEL}={},{marked}", self.namespace, region.to_lowercase());
        let url = self.url(&["resources", MACHINE.id], &[("labelSelector", &selector)]);
        let Infras { results } = self.get("list infras", url).await?;
        let mut nodes = self.nodes(("description", &parts::mark(cluster.unwrap_or_default()))).await?;
        nodes.retain(|node| node.connection_name.eq_ignore_ascii_case(region));

        let with_node = nodes.iter().filter_map(|node| node.found(&self.namespace));
        let emptied = results.iter().filter_map(|Infra { id, description }| {
            Some(Found { state: State::Leaving, ..Found::new(MACHINE, id, id, parts::cluster_in(description)?) })
        });
        let mut seen = BTreeSet::new();
        Ok(with_node.chain(emptied).filter(|found| seen.insert(found.id.clone())).collect())
    }

    async fn nodes(&self, filter: (&str, &str)) -> Result<Vec<Node>> {
        self.records("node", "list nodes", filter).await
    }

    async fn node(&self, cluster: &str, name: &str) -> Result<Option<Node>> {
        let nodes = self.nodes(("nodeGroupId", name)).await?;
        Ok(nodes
            .into_iter()
            .find(|node| node.infra_id == name && parts::cluster_in(&node.description) == Some(cluster)))
    }

    pub async fn create_machine(&self, order: &Order<'_>) -> Result<Found> {
        let (site, machine) = (order.site, order.machine()?);
        let (name, mark, connection) =
            (&machine.name, parts::mark(&site.cluster_id), self.connection(&site.region).await?);
        let (network, subnet) = network::place(order, machine.zone.as_deref())?;
        let firewall = if machine.is_control_plane() { firewall::CONTROL_PLANES } else { firewall::WORKERS };
        let body = json!({
            "name": name,
            "description": mark,
            "label": {MARK: site.cluster_id, CONNECTION_LABEL: site.region.to_lowercase()},
            "installMonAgent": "no",
            // The other policies drop a failed node's record, and with it the only trace of what the cloud made.
            "policyOnPartialFailure": "continue",
            "nodeGroups": [{
                "name": name,
                "nodeGroupSize": 1,
                "description": mark,
                "label": {MARK: site.cluster_id},
                "connectionName": site.region,
                "specId": machine.size.reference.as_ref().unwrap_or(&machine.size.id),
                "imageId": machine.image.id,
                "vNetId": network,
                "subnetId": subnet,
                "securityGroupIds": [order.needs(firewall)?.id],
                "sshKeyId": order.needs(key::PART)?.id,
                "rootDiskSize": machine.disk_gib.max(connection.smallest_disk_gib()),
            }],
        });
        (order.progress)(&format!("the cloud to start {name}"));
        let (doing, url) = (format!("make the machine {name}"), self.own(&[MACHINE.id], &[]));
        match self.work(&doing, Method::POST, url, Some(&body)).await {
            Err(error) if error.code == ErrorCode::Conflict => {
                self.node(&site.cluster_id, name).await?.and_then(|node| node.found(&self.namespace)).ok_or(error)
            }
            made => made.map(|_| Found { state: State::Pending, ..Found::new(MACHINE, name, name, &site.cluster_id) }),
        }
    }

    pub async fn complete_machine(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        let name = &found.name;
        let settled =
            || async { self.settled(&found, order.progress).await?.ok_or_else(|| parts::vanished(MACHINE, name)) };
        let mut node = settled().await?;
        if node.state() == State::Pending {
            self.reconcile(name, order.progress).await?;
            node = settled().await?;
        }
        match node.state() {
            State::Ready | State::Stopped => {}
            State::Leaving => return Err(parts::vanished(MACHINE, name)),
            State::Failed => {
                let refusal = faults::of_message(StatusCode::BAD_REQUEST, &node.system_message);
                return Err(refusal.error(NAME, &format!("make the machine {name}")));
            }
            State::Pending => {
                let error = Error::new(ErrorCode::Cloud, format!("CB-Tumblebug gives its state as {}.", node.status));
                return Err(error.about(name).remedy("Look at it in the cloud's console. If it is gone, replace it."));
            }
        }
        // The record lacks an address that came late, or if the node was reconciled.
        if node.state() == State::Ready && (node.public.is_empty() || node.private.is_empty()) {
            let url = self.own(&[MACHINE.id, name, "node", &node.id], &[("option", "accessinfo")]);
            let what = format!("the addresses of {name}");
            let access = poll(&what, order.progress, || async {
                let access: Node = self.work("read addresses", Method::GET, url.clone(), None).await?.json()?;
                Ok((!access.public.is_empty() && !access.private.is_empty()).then_some(access))
            });
            let Node { public, private, ssh_port, .. } = access.await?;
            node = Node { public, private, ssh_port, ..node };
        }
        node.found(&self.namespace).ok_or_else(|| parts::vanished(MACHINE, name))
    }

    pub async fn remove_machine(&self, found: &Found, progress: Progress<'_>) -> Result<()> {
        // The server would forget a node that is unfinished, failed or undefined, though the cloud may have it.
        let node = self.settled(found, progress).await?;
        if node.is_some_and(|node| matches!(&*node.status, "Failed" | "Undefined")) {
            gone_is_none(self.reconcile(&found.name, progress).await)?;
        }
        progress(&format!("the cloud to terminate {}", found.name));
        let url = self.own(&[MACHINE.id, &found.id], &[("option", "terminate")]);
        let removed = self.work(&format!("remove the machine {}", found.name), Method::DELETE, url, None).await;
        match removed {
            Err(error)
                if error.code != ErrorCode::NotFound || self.node(&found.cluster, &found.name).await?.is_some() =>
            {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// The node, once nothing is under way.
    async fn settled(&self, found: &Found, progress: Progress<'_>) -> Result<Option<Node>> {
        let is_busy = |node: &Node| ["Creating", "Reconciling", "Resuming", "Rebooting"].contains(&&*node.status);
        let what = format!("the cloud to start {}", found.name);
        let node = poll(&what, progress, || async {
            let node = self.node(&found.cluster, &found.name).await?;
            Ok((!node.as_ref().is_some_and(is_busy)).then_some(node))
        });
        node.await.map_err(|error| match error.code {
            ErrorCode::Timeout => error.remedy("If CB-Tumblebug was restarted meanwhile, reconcile the infra there."),
            _ => error,
        })
    }

    /// Has the server look for the node in the cloud, and take it back if it is there.
    async fn reconcile(&self, name: &str, progress: Progress<'_>) -> Result<()> {
        progress(&format!("CB-Tumblebug to look for {name} in the cloud"));
        let url = self.own(&["control", MACHINE.id, name], &[("action", "reconcile")]);
        self.work(&format!("reconcile the machine {name}"), Method::GET, url, None).await.map(drop)
    }
}
