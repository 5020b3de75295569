//! ACK's Kubernetes releases, which are named like `1.34.1-aliyun.1`, and which of them a cluster may go to.

use std::cmp::Reverse;

use slipway_backends::{Context, today};
use slipway_clouds::alibaba::{self, Cluster};
use slipway_model::*;

use crate::job::{Job, account_named, check_region};

/// The upstream release behind one of ACK's.
pub fn upstream(name: &str) -> Result<Version> {
    let request = name.split(['-', '+']).next().and_then(|numbers| numbers.parse::<VersionRequest>().ok());
    request.and_then(VersionRequest::exact).ok_or_else(|| {
        Error::new(ErrorCode::Cloud, format!("ACK names a release `{name}`, which Slipway cannot read."))
    })
}

/// The newest that `asked` allows, of those that Slipway supports.
pub fn newest(names: &[String], asked: Option<VersionRequest>) -> Option<&String> {
    let known = names.iter().filter_map(|name| Some((upstream(name).ok()?, name)));
    let fitting =
        known.filter(|(version, _)| version.minor >= OLDEST_MINOR && asked.is_none_or(|asked| asked.allows(*version)));
    // By length first, so that `aliyun.10` follows `aliyun.9`.
    fitting.max_by_key(|(version, name)| (*version, name.len(), *name)).map(|(_, name)| name)
}

pub(crate) fn asked(record: &ClusterRecord) -> Result<Option<VersionRequest>> {
    record.profile.kubernetes.as_deref().map(str::parse).transpose()
}

fn in_words(names: &[String]) -> String {
    let versions: Vec<_> = names.iter().filter_map(|name| upstream(name).ok()).map(|each| each.to_string()).collect();
    if versions.is_empty() { "none".into() } else { versions.join(", ") }
}

/// Newest first.
pub(crate) async fn for_draft(context: &Context, profile: &Profile) -> Result<Vec<Release>> {
    let Some((name, region)) = profile.site().filter(|(name, region)| !name.is_empty() && !region.is_empty()) else {
        return Ok(Vec::new());
    };
    let account = account_named(context, name)?;
    check_region(context, &account, region).await?;
    let client = alibaba::account(context.cloud(&account).await?)?;
    let offered = client.versions(region).await?.into_iter();
    let mut all: Vec<_> = offered.filter_map(|each| Some((upstream(&each.version).ok()?, each.ends))).collect();
    all.retain(|(version, _)| version.minor >= OLDEST_MINOR);
    all.sort_by_key(|(version, _)| Reverse(*version));
    all.dedup_by_key(|(version, _)| version.minor);
    let today = today().to_string();
    let release = |(version, ends): (Version, Option<String>)| Release {
        version: version.to_string(),
        ended: ends.as_ref().is_some_and(|day| *day < today),
        end_of_life: ends,
    };
    Ok(all.into_iter().map(release).collect())
}

/// An earlier attempt's choice stays, while the profile allows it and ACK offers it.
pub(crate) async fn for_new(job: &Job) -> Result<String> {
    let mut names: Vec<_> = job.client.versions(&job.region).await?.into_iter().map(|each| each.version).collect();
    names.retain(|name| upstream(name).is_ok_and(|version| version.minor >= OLDEST_MINOR));
    let asked = asked(&job.record)?;
    let earlier = job.record.kubernetes.as_deref().and_then(|text| text.parse::<VersionRequest>().ok());
    let earlier =
        earlier.filter(|each| each.exact().is_some_and(|version| asked.is_none_or(|asked| asked.allows(version))));
    let kept = earlier.and_then(|earlier| newest(&names, Some(earlier)));
    kept.or_else(|| newest(&names, asked)).cloned().ok_or_else(|| {
        Error::bad_input(format!("ACK Serverless does not offer this release in {}.", job.region))
            .about("kubernetes")
            .remedy(format!("Of those that Slipway supports, it offers {}.", in_words(&names)))
    })
}

/// `None` if it is to stay as it is.
pub(crate) async fn upgrade_of(job: &Job, cluster: &Cluster) -> Result<Option<String>> {
    let running = upstream(&cluster.version)?;
    let Some(asked) = asked(&job.record)?.filter(|asked| !asked.allows(running)) else { return Ok(None) };
    let (cause, remedy) = if (asked.minor, asked.patch) < (running.minor, Some(running.patch)) {
        (
            format!("The cluster runs {running}, and ACK does not take it back."),
            format!("Write 1.{}, or run `slipway refresh {}`.", running.minor, job.name()),
        )
    } else {
        let mut names = job.client.upgrades_from(&job.region, &cluster.version).await?;
        if let Some(next) = cluster.next_version.as_ref().filter(|next| !names.contains(next)) {
            names.push(next.clone());
        }
        if let Some(name) = newest(&names, Some(asked)) {
            return Ok(Some(name.clone()));
        }
        (
            format!("ACK lists no upgrade from {running} to this release."),
            format!("It lists {}. Apply one at a time.", in_words(&names)),
        )
    };
    Err(Error::bad_input(cause).about("kubernetes").remedy(remedy))
}
