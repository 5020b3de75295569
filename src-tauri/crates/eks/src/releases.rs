//! The Kubernetes releases that EKS runs, and which of them a cluster may go to.

use jiff::{Timestamp, tz::Offset};
use serde::Deserialize;
use slipway_backends::Context;
use slipway_model::*;

use crate::api::{Client, live};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Offered {
    cluster_version: String,
    default_version: bool,
    version_status: String,
    /// Seconds since the epoch.
    end_of_standard_support_date: Option<f64>,
    #[serde(skip)]
    pub minor: u32,
}

impl Offered {
    /// It costs more.
    pub fn is_extended(&self) -> bool {
        self.version_status == "EXTENDED_SUPPORT"
    }

    fn release(&self) -> Release {
        let end = self.end_of_standard_support_date.and_then(|seconds| Timestamp::from_second(seconds as i64).ok());
        Release {
            version: self.cluster_version.clone(),
            end_of_life: end.map(|end| Offset::UTC.to_datetime(end).date().to_string()),
            ended: self.is_extended(),
        }
    }
}

/// Newest first.
pub(crate) async fn offered(client: &Client) -> Result<Vec<Offered>> {
    let mut all: Vec<Offered> = client.list("list EKS's releases", "/cluster-versions", &[], "clusterVersions").await?;
    for each in &mut all {
        each.minor = live::minor(&each.cluster_version)?;
    }
    all.retain(|each| each.version_status != "UNSUPPORTED" && each.minor >= OLDEST_MINOR);
    all.sort_by_key(|each| std::cmp::Reverse(each.minor));
    all.dedup_by_key(|each| each.minor);
    Ok(all)
}

pub(crate) async fn for_draft(context: &Context, profile: &Profile) -> Result<Vec<Release>> {
    let Some((account, region)) = profile.site() else { return Ok(Vec::new()) };
    let client = Client::of(context, &context.account(account)?, region).await?;
    Ok(offered(&client).await?.iter().map(Offered::release).collect())
}

/// The minor release that the cluster is to have. `running` is the control plane's, if there is one.
pub(crate) async fn choose(client: &Client, record: &ClusterRecord, running: Option<u32>) -> Result<u32> {
    let asked = record.profile.kubernetes.as_deref().map(live::minor).transpose()?;
    // EKS upgrades a cluster by itself when its support ends.
    let kept = record.kubernetes.as_deref().map(live::minor).transpose()?.max(running);
    let wanted = asked.or(kept);
    if let (Some(wanted), Some(running)) = (wanted, running) {
        check_upgrade(&record.profile.name, running, wanted)?;
        if wanted == running {
            return Ok(wanted);
        }
    }
    let all = offered(client).await?;
    let found = match wanted {
        Some(minor) => all.iter().find(|each| each.minor == minor),
        None => all.iter().find(|each| each.default_version).or(all.first()),
    };
    found.map(|found| found.minor).ok_or_else(|| {
        let choices: Vec<_> = all.iter().map(|each| each.cluster_version.as_str()).collect();
        Error::bad_input(format!("EKS does not offer this release in {}.", client.region))
            .about("kubernetes")
            .remedy(format!("It offers {}.", if choices.is_empty() { "none".into() } else { choices.join(", ") }))
    })
}

pub fn check_upgrade(cluster: &str, running: u32, wanted: u32) -> Result<()> {
    let (cause, remedy) = if wanted < running {
        (
            format!("The control plane runs 1.{running}, and Slipway does not take it back to 1.{wanted}."),
            format!("Write 1.{running}, or run `slipway refresh {cluster}`."),
        )
    } else if wanted > running + 1 {
        (
            format!("EKS upgrades one minor release at a time, and the control plane runs 1.{running}."),
            format!("Apply 1.{} first.", running + 1),
        )
    } else {
        return Ok(());
    };
    Err(Error::bad_input(cause).about("kubernetes").remedy(remedy))
}
