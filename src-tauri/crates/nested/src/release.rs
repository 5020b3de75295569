//! Which Kubernetes a tenant gets. What it runs is read from the host, since the record only says what was approved.

use serde_json::Value;
use slipway_backends::Context;
use slipway_cluster::ObjectName;
use slipway_model::*;

use crate::{
    design::Component,
    host::{Host, is_ready},
};

/// An annotation of the pods whose image goes by the release.
pub const RELEASE: &str = "slipway.dev/kubernetes";

/// Of a pod, or of a pod's template.
pub fn of_pod(pod: &Value) -> Option<Version> {
    Version::try_from(pod["metadata"]["annotations"][RELEASE].as_str()?.to_owned()).ok()
}

pub async fn choose(context: &Context, host: &Host, record: &ClusterRecord, root: &str) -> Result<Version> {
    let request: Option<VersionRequest> = record.profile.kubernetes.as_deref().map(str::parse).transpose()?;
    let recorded = record.kubernetes.clone().map(Version::try_from).transpose()?;
    let kept = recorded.filter(|release| request.is_none_or(|request| request.allows(*release)));
    let wanted = match kept {
        Some(release) => release,
        None => context.releases.resolve(request).await?,
    };
    check(&served(host, root).await?, wanted)?;
    let templates = record.profile.nested.as_ref().and_then(|nested| nested.templates.as_ref());
    let has_own_image = templates.and_then(|all| all.api_server.as_ref()).is_some_and(|own| own.image.is_some());
    // A mistyped release would stop a single API server, and start none.
    if kept.is_none() && !has_own_image {
        context.releases.confirm(wanted).await?;
    }
    Ok(wanted)
}

/// A release whose API server never came up is not among them, so a failed upgrade can be taken back.
async fn served(host: &Host, root: &str) -> Result<Vec<Version>> {
    let pods = host.pods(root, &Component::ApiServer.selector()).await?;
    // It is given a release only once every API server has it, and keeps it through a pause.
    let manager = ObjectName::new("apps/v1", "StatefulSet", root, Component::ControllerManager.name());
    let settled = host.own(&manager).await?.and_then(|set| of_pod(&set["spec"]["template"]));
    Ok(pods.iter().filter(|pod| is_ready(pod)).filter_map(of_pod).chain(settled).collect())
}

fn check(served: &[Version], wanted: Version) -> Result<()> {
    let (cause, remedy) = match (served.iter().min(), served.iter().max()) {
        (_, Some(newest)) if *newest > wanted => (
            format!("The cluster runs {newest}, and Kubernetes cannot be downgraded to {wanted}."),
            format!("Use {newest} or newer."),
        ),
        (Some(oldest), _) if wanted.minor > oldest.minor + 1 => (
            format!("The cluster runs {oldest}, and is upgraded one minor release at a time."),
            format!("Go to 1.{} first.", oldest.minor + 1),
        ),
        _ => return Ok(()),
    };
    Err(Error::new(ErrorCode::Unsupported, cause).about("kubernetes").remedy(remedy))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn upgrades_go_up_by_one_minor_at_the_most() {
        let release = |minor, patch| Version { minor, patch };
        let half_way = [release(33, 4), release(34, 3)];
        assert_eq!(check(&[], release(36, 0)), Ok(()));
        assert_eq!(check(&half_way, release(34, 3)), Ok(()));
        assert!(check(&half_way, release(34, 2)).unwrap_err().cause.contains("downgraded"));
        assert_eq!(check(&half_way, release(35, 0)).unwrap_err().remedy.unwrap(), "Go to 1.34 first.");
    }
}
