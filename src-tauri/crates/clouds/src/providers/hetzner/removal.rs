//! Removes one thing, and nothing that hangs on it.

use reqwest::Method;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    api::{NAME, Project, actions_in},
    listing::Resource,
    parts::{KINDS, NETWORK, PLACEMENT, VOLUME},
};
use crate::{
    Found, Kind, Progress, State,
    http::{Fault, Refusal, Repeat, gone_is_none, poll},
};

pub async fn remove(project: &Project, found: &Found, progress: Progress<'_>) -> Result<()> {
    let kind = KINDS.iter().find(|kind| kind.id == found.kind);
    let kind = *kind.ok_or_else(|| Error::internal(format!("{NAME} has no `{}`.", found.kind)))?;
    let look = || async move { gone_is_none(project.one::<Resource>(kind, &found.id).await) };
    let Some(resource) = look().await? else { return Ok(()) };
    if resource.found(kind, &found.cluster).state != State::Leaving {
        gone_is_none(delete(project, kind, found, &resource, progress).await)?;
    }
    poll(&format!("{} to be gone", found.name), progress, || async move { Ok(look().await?.is_none().then_some(())) })
        .await
}

async fn delete(project: &Project, kind: Kind, found: &Found, now: &Resource, progress: Progress<'_>) -> Result<()> {
    let doing = format!("remove the {} {}", kind.noun, found.name);
    if now.protection.as_ref().is_some_and(|protection| protection.delete) {
        return Err(Error::new(ErrorCode::Forbidden, format!("The {} is protected against deletion.", kind.noun))
            .remedy("Switch its protection off in the Hetzner Console, and then resume."));
    }
    // Hetzner would cut other people's servers off without a word.
    if [NETWORK, PLACEMENT].contains(&kind) {
        let servers = now.servers.iter().map(|id| format!("server {id}"));
        let users: Vec<_> = servers.chain(now.load_balancers.iter().map(|id| format!("load balancer {id}"))).collect();
        if !users.is_empty() {
            return Err(Refusal::new(Fault::InUse, format!("it still has {}", users.join(", "))).error(NAME, &doing));
        }
    }
    if kind == VOLUME && now.server.is_some() {
        project.act(&format!("detach {}", found.name), (kind, &found.id, "detach"), None, progress).await?;
    }
    let request = project.api.request(Method::DELETE, project.url(kind, &[&found.id]));
    let reply = project.api.send(&doing, request, Repeat::Safe).await?;
    let actions = if reply.body.is_empty() { Vec::new() } else { actions_in(&reply.json()?) };
    project.wait(&doing, actions, progress).await
}
