//! Which cluster has room for another installation.

use slipway_cluster::Api;
use slipway_model::{Error, ErrorCode, Resources, Result};

use crate::{
    InstallationPlace,
    site::{MATTERMOST, require},
    sizes::Size,
};

/// What all the pods of this size request.
pub fn requests_of(size: &str) -> Result<Resources> {
    Size::named(size).map(Size::total)
}

/// `api` may be the reason why the cluster cannot be asked.
pub async fn place(cluster: String, api: Result<Api>, needed: Resources) -> InstallationPlace {
    let mut free = None;
    let verdict = async {
        let api = api?;
        let room = *free.insert(unrequested(&api).await?);
        require(&api, &cluster, MATTERMOST, "mattermost-operator").await?;
        let lacks = [
            (room.cpu_millis < needed.cpu_millis, "CPU"),
            (room.memory_bytes < needed.memory_bytes, "memory"),
            (room.pods < needed.pods, "room for pods"),
        ];
        let lacks: Vec<&str> = lacks.into_iter().filter(|(lacks, _)| *lacks).map(|(_, what)| what).collect();
        match lacks.is_empty() {
            true => Ok(()),
            false => Err(Error::new(ErrorCode::Capacity, format!("It has too little {}.", lacks.join(" and ")))
                .about(&cluster)
                .remedy("Add a node, or choose a smaller size.")),
        }
    };
    let problem = verdict.await.err();
    InstallationPlace { cluster, fits: problem.is_none(), free, problem }
}

async fn unrequested(api: &Api) -> Result<Resources> {
    let overview = api.survey(true).await?.overview();
    let totals = overview.capacity.unwrap_or_default().schedulable;
    if let Some(unread) = overview.limits.into_iter().find(|limit| limit.subject.as_deref() == Some("pods")) {
        return Err(unread);
    }
    let mut free = totals.allocatable;
    free -= totals.requested.unwrap_or_default();
    Ok(free)
}

/// Those that fit come first, and of those the one that has room for the most such installations.
pub fn rank(places: &mut [InstallationPlace], needed: Resources) {
    let times = |free: Resources| {
        let pairs = [
            (free.cpu_millis, needed.cpu_millis),
            (free.memory_bytes, needed.memory_bytes),
            (free.pods.into(), needed.pods.into()),
        ];
        pairs.into_iter().map(|(free, needed)| free / needed.max(1)).min()
    };
    places.sort_by_key(|place| std::cmp::Reverse((place.fits, place.free.and_then(times))));
}
