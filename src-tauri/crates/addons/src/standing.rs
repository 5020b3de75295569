//! How an add-on in a cluster stands against what is wanted of it.

use futures::{StreamExt, TryStreamExt, stream};
use slipway_cluster::{Api, ObjectName};
use slipway_engine::Scrubber;
use slipway_model::{AddonState, Result};

use crate::{Recipe, Record, placing, release};

pub(crate) const REQUESTS_AT_ONCE: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub state: AddonState,
    /// A clause, such as "the Deployment web is gone".
    pub why: Option<String>,
}

impl Standing {
    fn new(state: AddonState, why: impl Into<String>) -> Self {
        Self { state, why: Some(why.into()) }
    }

    /// Applying would change nothing, though it may not run.
    pub fn is_in_line(&self) -> bool {
        matches!(self.state, AddonState::Ready | AddonState::NotReady)
    }

    /// It does not look at pods; see [`Self::with_health`].
    pub async fn of(api: &Api, owner: &str, recipe: &Recipe, record: Option<&Record>) -> Result<Self> {
        let Some(record) = record else { return Ok(Self { state: AddonState::Missing, why: None }) };
        let last = match record.is_chart {
            true => release::history(api, &record.namespace, &record.name).await?.pop(),
            false => None,
        };
        if let Some(last) = last.as_ref().filter(|last| last.is_pending()) {
            return Ok(Self::new(AddonState::Unfinished, format!("its release is {}", last.status)));
        }
        let Some(settled) = record.settled.as_ref().filter(|_| !record.unfinished) else {
            return Ok(Self::new(AddonState::Unfinished, "the last change to it has not finished"));
        };
        if settled.digest != recipe.digest {
            return Ok(Self::new(AddonState::Outdated, "its settings or its source have changed"));
        }
        if record.owner != owner {
            return Ok(Self::new(AddonState::Outdated, "another profile installed it"));
        }
        if last.as_ref().filter(|last| last.is_deployed()).map(|last| last.number) != settled.revision {
            let what = if last.is_some() { "changed" } else { "uninstalled" };
            return Ok(Self::new(AddonState::Drifted, format!("its release was {what} outside Slipway")));
        }
        let awaited = settled.awaited.iter().map(|each| &each.name);
        // A Job may clear itself away.
        let parts: Vec<ObjectName> =
            record.early.iter().chain(&record.late).chain(awaited).filter(|name| name.kind != "Job").cloned().collect();
        let lost = stream::iter(parts).map(|name| async move {
            Ok::<_, slipway_model::Error>(api.object_metadata(&name).await?.is_none().then_some(name))
        });
        let lost: Vec<_> = lost.buffered(REQUESTS_AT_ONCE).try_collect().await?;
        Ok(match lost.into_iter().flatten().next() {
            Some(name) => Self::new(AddonState::Drifted, format!("the {name} is gone")),
            None => Self { state: AddonState::Ready, why: None },
        })
    }

    /// Adds why it does not run, if it does not.
    pub async fn with_health(self, api: &Api, record: &Record) -> Result<Self> {
        let hindrance = match &record.settled {
            Some(settled) if self.is_in_line() => {
                let lasting: Vec<_> = settled.awaited.iter().filter(|each| each.name.kind != "Job").cloned().collect();
                placing::hindrance(api, &lasting).await?
            }
            _ if self.state == AddonState::Unfinished && record.namespace != "kube-system" => {
                api.pod_hindrance(&record.namespace, "").await?
            }
            _ => None,
        };
        Ok(match (hindrance.map(|hindrance| Scrubber::text(&hindrance.why)), self.why) {
            (Some(trouble), Some(why)) => Self::new(self.state, format!("{why}; {trouble}")),
            (Some(trouble), None) => Self::new(AddonState::NotReady, trouble),
            (None, why) => Self { state: self.state, why },
        })
    }
}
