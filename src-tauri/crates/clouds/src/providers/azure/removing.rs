//! Removes one thing at a time, and never a group with anything in it.

use reqwest::Method;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    arm::{Arm, RESOURCES},
    parts::{self, KINDS, type_of},
    resource::Resource,
};
use crate::{
    Found, Kind, Progress,
    http::{Repeat, gone_is_none, poll},
};

pub async fn remove(arm: &Arm, found: &Found, progress: Progress<'_>) -> Result<()> {
    let kind = KINDS.iter().copied().find(|kind| kind.id == found.kind);
    let kind = kind.ok_or_else(|| Error::internal(format!("Azure has no kind of resource named `{}`.", found.kind)))?;
    if kind == parts::GROUP {
        match occupant(arm, &found.id).await? {
            // Volumes that the user chose to keep need their group. Its mark is how they are found again.
            Some(kept) if kept.is_volume() => return Ok(()),
            Some(other) => return Err(occupied(&other)),
            None => {}
        }
    }
    // For three minutes after a machine has failed, Azure holds on to its interface.
    poll(&format!("Azure to release {}", found.name), progress, || async {
        match delete(arm, kind, found, progress).await {
            Err(error) if error.cause.contains("NicReservedForAnotherVm") => Ok(None),
            deleted => deleted.map(Some),
        }
    })
    .await
}

async fn delete(arm: &Arm, kind: Kind, found: &Found, progress: Progress<'_>) -> Result<()> {
    let doing = format!("delete the {} {}", kind.noun, found.name);
    let request = arm.request(Method::DELETE, &found.id, type_of(kind).version);
    match gone_is_none(arm.api.send(&doing, request, Repeat::Safe).await)? {
        Some(accepted) => arm.finish(&doing, &accepted, progress).await,
        None => Ok(()),
    }
}

/// Something that is in the group, and a volume only if there is nothing else.
pub async fn occupant(arm: &Arm, group: &str) -> Result<Option<Resource>> {
    let listed = arm.list("list what is in a resource group", arm.url(&format!("{group}/resources"), RESOURCES)).await;
    let mut listed: Vec<Resource> = gone_is_none(listed)?.unwrap_or_default();
    // That list is a cache, which can miss a new volume for many minutes.
    listed.extend(arm.in_group(group, parts::DISKS).await?);
    // A child, such as a machine's extension, is there only if its parent is.
    listed.retain(|each| each.type_name.as_ref().is_none_or(|name| name.matches('/').count() < 2));
    listed.sort_by_key(Resource::is_volume);
    for resource in listed {
        if !is_gone(arm, &resource).await? {
            return Ok(Some(resource));
        }
    }
    Ok(None)
}

/// A group's list lags behind deletions, and each type's own service does not.
async fn is_gone(arm: &Arm, listed: &Resource) -> Result<bool> {
    let name = listed.type_name.as_deref().unwrap_or_default();
    let known = KINDS.iter().copied().map(type_of).find(|known| known.name.eq_ignore_ascii_case(name));
    let Some(known) = known else { return Ok(false) };
    match gone_is_none(arm.read(&listed.id, known.version).await) {
        Err(error) if error.code == ErrorCode::Forbidden => Ok(false),
        read => Ok(read?.is_none()),
    }
}

fn occupied(by: &Resource) -> Error {
    let (name, type_name) = (&by.name, by.type_name.as_deref().unwrap_or("a resource"));
    Error::new(ErrorCode::Conflict, format!("The resource group holds {name} ({type_name}), which would go with it."))
        .remedy("Move that to another group or delete it, and then resume.")
}
