//! Waits for work that Resource Manager has accepted, by the rules of azure-mgmt-core's `ARMPolling`.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use reqwest::{RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, Result};
use tokio::{sync::Mutex, time::sleep};
use url::Url;

use super::{NAME, arm::Arm, refusal, resource::Resource};
use crate::{
    Progress,
    http::{Fault, Repeat, Reply, link, poll},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// With the pauses of [`poll`], about a minute's worth.
const MOST_DENIALS: u32 = 18;

impl Arm {
    /// Sends a change, and waits for it.
    pub async fn change(
        &self,
        doing: &str,
        request: RequestBuilder,
        repeat: Repeat,
        progress: Progress<'_>,
    ) -> Result<()> {
        self.finish(doing, &self.api.send(doing, request, repeat).await?, progress).await
    }

    /// With nothing to poll the work is done, or shows in the resource's own state: see [`Self::settled`].
    pub async fn finish(&self, doing: &str, accepted: &Reply, progress: Progress<'_>) -> Result<()> {
        let what = format!("{NAME} to {doing}");
        // A new identity's 201 has a `Location` too. That is its own id, and Azure refuses it for lack of a version.
        let location = accepted.header("location").filter(|_| accepted.status == StatusCode::ACCEPTED);
        if let Some(operation) = accepted.header("azure-asyncoperation") {
            let url = link(&self.base, operation)?;
            poll(&what, progress, || self.look_at_operation(doing, &url)).await
        } else if let Some(location) = location {
            let url = Mutex::new(link(&self.base, location)?);
            poll(&what, progress, || self.look_at_location(doing, &url)).await
        } else {
            Ok(())
        }
    }

    /// The resource, once nothing is being done to it. It may have failed.
    pub async fn settled(&self, id: &str, version: &str, progress: Progress<'_>) -> Result<Resource> {
        let what = format!("{} to be provisioned", id.rsplit('/').next().unwrap_or(id));
        let look = || async {
            let now = self.read(id, version).await?;
            Ok(outcome(now.provisioning()).map(|_| now))
        };
        poll(&what, progress, look).await
    }

    async fn look_at_operation(&self, doing: &str, url: &Url) -> Result<Option<()>> {
        #[derive(Deserialize)]
        struct Operation {
            status: String,
            error: Option<Value>,
        }
        let reply = self.look(doing, url).await?;
        let Operation { status, error } = reply.json()?;
        match outcome(&status) {
            Some(true) => Ok(Some(())),
            Some(false) => {
                let error = error.unwrap_or_else(|| json!({"code": status, "message": "It gave no reason"}));
                Err(refusal::of_error(&error, Fault::Invalid).error(NAME, doing))
            }
            None => not_yet(&reply).await,
        }
    }

    async fn look_at_location(&self, doing: &str, url: &Mutex<Url>) -> Result<Option<()>> {
        let mut url = url.lock().await;
        let reply = self.look(doing, &url).await?;
        if let Some(moved) = reply.header("location") {
            *url = link(&self.base, moved)?;
        }
        if reply.status == StatusCode::ACCEPTED { not_yet(&reply).await } else { Ok(Some(())) }
    }

    async fn look(&self, doing: &str, url: &Url) -> Result<Reply> {
        self.api.send(doing, self.api.request(reqwest::Method::GET, url.clone()), Repeat::Safe).await
    }
}

/// Repeats work that names something just made, for as long as some of Resource Manager's front ends do not know it.
pub async fn once_known<T, Fut>(progress: Progress<'_>, ask: impl Fn() -> Fut) -> Result<T>
where
    Fut: Future<Output = Result<T>>,
{
    let denials = AtomicU32::new(0);
    let is_early =
        |error: &Error| refusal::denies_a_resource(error) && denials.fetch_add(1, Ordering::Relaxed) < MOST_DENIALS;
    let look = || async {
        match ask().await {
            Err(error) if is_early(&error) => Ok(None),
            answer => answer.map(Some),
        }
    };
    poll("Azure to know of what it has just made", progress, look).await
}

/// Whether it succeeded. Any word but these three means that it goes on.
pub fn outcome(status: &str) -> Option<bool> {
    match &*status.to_lowercase() {
        "succeeded" => Some(true),
        "failed" | "canceled" => Some(false),
        _ => None,
    }
}

async fn not_yet(reply: &Reply) -> Result<Option<()>> {
    sleep(reply.retry_after().unwrap_or_default().min(LONGEST_PAUSE)).await;
    Ok(None)
}
