//! Removes one thing, and nothing that hangs on it.

use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::json;
use slipway_model::{Error, Result};

use super::{
    api::{NAME, Team},
    marks,
    parts::{KINDS, TAG, VOLUME, VPC, Volume, volumes},
    vpc,
};
use crate::{
    Found, Kind, Progress,
    http::{Repeat, gone_is_none, poll},
};

pub async fn remove(team: &Team, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
    remove_alone(team, region, found, progress).await?;
    if found.kind == VOLUME.id {
        // Its tag was not listed while a volume had it.
        let name = marks::controller_tag(&found.cluster, region);
        let tag = Found { by_cluster: true, ..Found::new(TAG, &name, &name, &found.cluster) };
        remove_alone(team, region, &tag, progress).await?;
    }
    Ok(())
}

async fn remove_alone(team: &Team, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
    let kind = KINDS.iter().find(|kind| kind.id == found.kind);
    let kind = *kind.ok_or_else(|| Error::internal(format!("{NAME} has no `{}`.", found.kind)))?;
    if kind == TAG && found.by_cluster {
        // It is the only mark of the volumes that the user keeps, and they still cost money.
        let kept = volumes(team, region).await?;
        if kept.iter().any(|volume| volume.has_tag(&found.id)) {
            return Ok(());
        }
    }
    gone_is_none(delete(team, region, kind, found, progress).await)?;
    poll(&format!("{} to be gone", found.name), progress, || async move {
        Ok(gone_is_none(team.one::<IgnoredAny>(kind, &found.id).await)?.is_none().then_some(()))
    })
    .await
}

async fn delete(team: &Team, region: &str, kind: Kind, found: &Found, progress: Progress<'_>) -> Result<()> {
    let doing = format!("remove the {} {}", kind.noun, found.name);
    match kind {
        VPC => vpc::check_removable(team, found, &doing).await?,
        VOLUME => detach(team, region, found, progress).await?,
        _ => {}
    }
    let request = team.api.request(Method::DELETE, team.url_of(kind, &[&found.id]));
    team.api.send(&doing, request, Repeat::Safe).await.map(drop)
}

async fn detach(team: &Team, region: &str, volume: &Found, progress: Progress<'_>) -> Result<()> {
    let droplets =
        || async move { team.one::<Volume>(VOLUME, &volume.id).await.map(|now| now.droplet_ids.unwrap_or_default()) };
    for droplet in droplets().await? {
        let body = json!({"type": "detach", "droplet_id": droplet, "region": region});
        let url = team.url_of(VOLUME, &[&volume.id, "actions"]);
        // A Droplet that has just gone lets go of it unasked.
        gone_is_none(team.change(&format!("detach {}", volume.name), Method::POST, url, &body).await)?;
    }
    let what = format!("{} to be detached", volume.name);
    poll(&what, progress, || async move { Ok(droplets().await?.is_empty().then_some(())) }).await
}
