//! Cinder's volumes: those that servers boot from, and those that the CSI driver made for claims.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use slipway_model::Result;

use super::{NAME, client::Client, kinds::VOLUME};
use crate::{
    Found, MARK, Progress, State,
    http::{Fault, Refusal, gone_is_none, poll},
};

const PATH: &str = "volumes";
const CSI_MARK: &str = "cinder.csi.openstack.org/cluster";

#[derive(Deserialize)]
struct Volume {
    id: String,
    name: Option<String>,
    status: String,
    availability_zone: Option<String>,
    #[serde(default)]
    metadata: BTreeMap<String, String>,
}

impl Volume {
    fn marked(&self, key: &str) -> Option<Found> {
        let name = self.name.as_ref().filter(|name| !name.is_empty()).unwrap_or(&self.id);
        Some(Found {
            state: if self.status == "deleting" { State::Leaving } else { State::Ready },
            by_cluster: key == CSI_MARK,
            goes_with_owner: key == MARK && self.status == "in-use",
            zone: self.availability_zone.clone(),
            ..Found::new(VOLUME, &self.id, name, self.metadata.get(key)?)
        })
    }
}

pub async fn list(cinder: &Client<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let mut all = Vec::new();
    for key in [MARK].into_iter().chain(cluster.map(|_| CSI_MARK)) {
        let metadata = cluster.map(|cluster| json!({key: cluster}).to_string());
        let filter = metadata.as_deref().map(|metadata| ("metadata", metadata));
        let volumes = cinder.list::<Volume>("volumes/detail", filter.as_slice()).await?;
        all.extend(volumes.iter().filter_map(|volume| volume.marked(key)));
    }
    Ok(all)
}

/// Nova makes a boot volume, in the right zone but with no way to mark it. The mark shows one that outlives its server.
pub async fn mark(cinder: &Client<'_>, id: &str, cluster: &str) -> Result<()> {
    let body = json!({"metadata": {MARK: cluster}});
    cinder.post(&format!("mark the volume {id}"), PATH, &[id, "metadata"], body).await.map(drop)
}

pub async fn remove(cinder: &Client<'_>, id: &str, progress: Progress<'_>) -> Result<()> {
    let doing = format!("delete the volume {id}");
    let look =
        || async { gone_is_none(cinder.show::<Volume>(PATH, id).await).map(|volume| volume.map(|it| it.status)) };
    // Cinder answers 400 for a volume that is in use, as it does for a bad request.
    let refusal = |fault, status: &str| Refusal::new(fault, format!("its status is {status}")).error(NAME, &doing);
    match look().await?.as_deref() {
        None => return Ok(()),
        Some("deleting") => {}
        Some("available" | "error" | "error_restoring" | "error_extending") => {
            // Nova may have got there first.
            if let Err(error) = cinder.delete(PATH, id, &[]).await
                && look().await?.is_some_and(|status| status != "deleting")
            {
                return Err(error);
            }
        }
        Some(status @ "error_deleting") => return Err(refusal(Fault::Invalid, status)),
        Some(status) => return Err(refusal(Fault::InUse, status)),
    }
    poll(&format!("the volume {id} to be deleted"), progress, || async {
        match look().await? {
            None => Ok(Some(())),
            Some(status) if status == "deleting" => Ok(None),
            Some(status) => Err(refusal(Fault::Invalid, &status)),
        }
    })
    .await
}
