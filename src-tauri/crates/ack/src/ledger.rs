//! The cluster's one line in the ledger, which is written before anything is asked of ACK.

use serde::{Deserialize, Serialize};
use serde_json::json;
use slipway_backends::Context;
use slipway_clouds::alibaba::noun_of;
use slipway_model::*;

const KIND: &str = "ack-cluster";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    /// The account's id.
    pub account: String,
    pub region: String,
    pub name: String,
    /// The `client_token` of its creation.
    pub token: String,
    pub asked_at: Millis,
    /// ACK's id, once that is known.
    pub id: Option<String>,
    pub is_adopted: bool,
    /// Slipway left it to ACK to make the VPC.
    pub has_new_vpc: bool,
    /// One whose end has not been seen.
    pub task: Option<OpenTask>,
    pub balancer: Option<String>,
    /// It is there from the first kubeconfig on, and so tells a cluster that was in use from one that never was.
    pub server: Option<String>,
    /// ACK no longer lists them once the cluster is gone.
    pub companions: Vec<Companion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenTask {
    pub id: String,
    /// Completes "Alibaba Cloud failed to …".
    pub doing: String,
}

/// Something that ACK made for the cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Companion {
    pub id: String,
    /// ACK's name for its type.
    pub kind: String,
    /// ACK says that it deletes it with the cluster.
    pub goes: bool,
}

impl Line {
    pub fn read(context: &Context, cluster_id: &str) -> Result<Option<Self>> {
        let line = context.store.resource(cluster_id, KIND, KIND)?;
        line.map(|line| serde_json::from_value(line.detail).map_err(Error::internal)).transpose()
    }

    pub fn strike(context: &Context, cluster_id: &str) -> Result<()> {
        context.store.remove_resource(cluster_id, KIND, KIND)
    }

    pub fn resource(&self) -> Resource {
        Resource { kind: KIND.into(), name: KIND.into(), detail: json!(self) }
    }

    pub fn leftovers(&self) -> Vec<Leftover> {
        let cluster = Leftover {
            subject: self.id.clone().unwrap_or_else(|| self.name.clone()),
            what: format!("The ACK cluster {} in {}, which may cost money.", self.name, self.region),
        };
        std::iter::once(cluster).chain(self.companions.iter().map(|each| each.leftover(&self.region))).collect()
    }
}

impl OpenTask {
    pub fn of(id: Option<String>, doing: &str) -> Option<Self> {
        id.map(|id| Self { id, doing: doing.into() })
    }
}

impl Companion {
    pub fn noun(&self) -> &str {
        noun_of(&self.id).unwrap_or(self.kind.as_str())
    }

    pub fn leftover(&self, region: &str) -> Leftover {
        let is_free = matches!(self.noun(), "VPC" | "vSwitch");
        let cost = if is_free { "" } else { " It may cost money." };
        let what = format!("The {} in {region} that ACK made for the cluster.{cost}", self.noun());
        Leftover { subject: self.id.clone(), what }
    }
}
