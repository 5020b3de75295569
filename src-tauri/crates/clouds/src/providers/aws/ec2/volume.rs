//! EBS volumes: the machines' root disks, and those that the CSI driver made for claims.

use slipway_model::Result;

use super::{Query, Regional, marks::Listing, parts::VOLUME};
use crate::{Found, Progress, State, http::poll};

const VOLUMES: Listing = Listing {
    kind: VOLUME,
    action: "DescribeVolumes",
    set: "volumeSet",
    id_field: "volumeId",
    id_filter: "volume-id",
    made_by_controllers: true,
};

pub async fn list(aws: Regional<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let marked = VOLUMES.marked(aws, cluster).await?.into_iter().filter(|(_, volume)| !volume.is("status", "deleted"));
    let volumes = marked.map(|(found, volume)| {
        let is_leaving = volume.is("status", "deleting");
        let is_root = volume.is("attachmentSet/item/deleteOnTermination", "true");
        let state = if is_leaving { State::Leaving } else { State::Ready };
        Found { state, goes_with_owner: is_root || (is_leaving && !found.by_cluster), ..found }
    });
    Ok(volumes.collect())
}

/// One that is attached is in use: it is never taken from a running machine.
pub async fn remove(aws: Regional<'_>, found: &Found, progress: Progress<'_>) -> Result<()> {
    let volume = VOLUMES.one(aws, &found.id).await?;
    if volume.is_some_and(|volume| !matches!(volume.text("status"), Some("deleting" | "deleted"))) {
        aws.delete("delete the volume", Query::ec2("DeleteVolume").set("VolumeId", &found.id).once()).await?;
    }
    gone(aws, &[&found.id], &format!("the volume {}", found.name), progress).await
}

pub async fn gone(aws: Regional<'_>, ids: &[&str], what: &str, progress: Progress<'_>) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    poll(&format!("{what} to be deleted"), progress, || async {
        let left = VOLUMES.filtered(aws, VOLUMES.id_filter, ids).await?;
        Ok(left.iter().all(|volume| volume.is("status", "deleted")).then_some(()))
    })
    .await
}
