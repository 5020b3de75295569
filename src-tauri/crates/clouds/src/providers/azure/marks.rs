//! Asks the whole subscription what carries a cluster's mark.

use futures::future::try_join_all;
use slipway_model::Result;
use tokio::{sync::Mutex, time::Instant};

use super::{
    arm::{Arm, RESOURCES, quoted, with},
    resource::Resource,
};
use crate::{MARK, http::gone_is_none};

/// The list of every kind in every region begins with these two questions.
#[derive(Default)]
pub struct Marks {
    groups: Shared,
    resources: Shared,
}

impl Marks {
    pub async fn groups(&self, arm: &Arm, region: &str, cluster: Option<&str>) -> Result<Vec<Resource>> {
        let with_tags = |group: Resource| async move {
            if group.mark().is_some() { Ok(Some(group)) } else { gone_is_none(arm.read(&group.id, RESOURCES).await) }
        };
        let ask = async {
            let groups = tagged(arm, "resourcegroups", cluster).await?;
            Ok(try_join_all(groups.into_iter().map(with_tags)).await?.into_iter().flatten().collect())
        };
        self.groups.answer(region, cluster, ask).await
    }

    /// Without their tags, and with some that are gone.
    pub async fn resources(&self, arm: &Arm, region: &str, cluster: Option<&str>) -> Result<Vec<Resource>> {
        self.resources.answer(region, cluster, tagged(arm, "resources", cluster)).await
    }
}

/// A filter on tags may keep the tags out of the answer.
async fn tagged(arm: &Arm, what: &str, cluster: Option<&str>) -> Result<Vec<Resource>> {
    let value = cluster.map(|id| format!(" and tagValue eq {}", quoted(id))).unwrap_or_default();
    let url = with(arm.in_subscription(&[what], RESOURCES).await?, "$filter", &format!("tagName eq '{MARK}'{value}"));
    arm.list("list what Slipway has marked", url).await
}

/// One answer serves all who were waiting when its question was sent, so none gets a stale one.
#[derive(Default)]
struct Shared(Mutex<Option<Answer>>);

struct Answer {
    cluster: Option<String>,
    asked_at: Instant,
    resources: Vec<Resource>,
}

impl Shared {
    async fn answer(
        &self,
        region: &str,
        cluster: Option<&str>,
        ask: impl Future<Output = Result<Vec<Resource>>>,
    ) -> Result<Vec<Resource>> {
        let waiting_since = Instant::now();
        let mut last = self.0.lock().await;
        let answer = match last.take() {
            Some(fresh) if fresh.asked_at > waiting_since && fresh.cluster.as_deref() == cluster => fresh,
            _ => Answer { cluster: cluster.map(Into::into), asked_at: Instant::now(), resources: ask.await? },
        };
        Ok(last.insert(answer).resources.iter().filter(|each| each.is_in(region)).cloned().collect())
    }
}
