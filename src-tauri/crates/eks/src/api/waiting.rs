//! EKS's slow work. It often takes longer than other providers', so only the step's deadline ends these waits.

use std::time::Duration;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use slipway_clouds::Progress;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    Client, Target,
    live::{Issue, Standing, in_words},
    new_token, parse, path, take,
};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Each is longer than the one before.
#[derive(Default)]
pub struct Pause(Duration);

impl Pause {
    pub async fn wait(&mut self) {
        self.0 = self.0.mul_f32(1.5).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(self.0).await;
    }
}

#[derive(Deserialize)]
struct Update {
    id: String,
    status: String,
    #[serde(default)]
    errors: Vec<Issue>,
}

impl Client {
    /// Its description, once EKS is doing nothing to it.
    pub async fn settled<T: DeserializeOwned>(&self, target: Target<'_>, progress: Progress<'_>) -> Result<T> {
        let mut pause = Pause::default();
        loop {
            let Some(seen) = self.describe::<Value>(target).await? else {
                // What is new may not be known everywhere yet.
                let error = Error::new(ErrorCode::NotFound, format!("EKS does not have {target}."));
                return Err(error.remedy("Resume, which looks again.").transient());
            };
            let standing: Standing = parse(seen.clone())?;
            if !standing.is_busy() {
                return parse(seen);
            }
            progress(&format!("{target}, which is {}", standing.status));
            pause.wait().await;
        }
    }

    /// Posts to `call` what `wanted` finds to change, if anything, and waits for the outcome. An update that a killed
    /// attempt began is waited out first, and so is not made twice.
    pub async fn change<T: DeserializeOwned>(
        &self,
        target: Target<'_>,
        call: &str,
        progress: Progress<'_>,
        wanted: impl Fn(T) -> Result<Option<Value>>,
    ) -> Result<()> {
        let (doing, address, mut pause) =
            (format!("update {target}"), format!("{}/{call}", target.path()), Pause::default());
        loop {
            let now = self.settled::<T>(target, progress).await?;
            let Some(mut body) = wanted(now)? else { return Ok(()) };
            body["clientRequestToken"] = new_token().into();
            match self.post(&doing, &address, &body).await {
                Ok(begun) => return self.outcome(target, parse(take(begun, "update"))?, progress).await,
                // A status lags behind the update that changes it.
                Err(error) if error.code == ErrorCode::Conflict => progress(&format!("another update of {target}")),
                Err(error) => return Err(error),
            }
            pause.wait().await;
        }
    }

    async fn outcome(&self, target: Target<'_>, mut update: Update, progress: Progress<'_>) -> Result<()> {
        let (cluster, query) = match target {
            Target::Cluster(cluster) => (cluster, vec![]),
            Target::Group(cluster, name) => (cluster, vec![("nodegroupName", name)]),
            Target::Addon(cluster, name) => (cluster, vec![("addonName", name)]),
        };
        let (address, mut pause) = (path(cluster, &["updates", update.id.as_str()]), Pause::default());
        while update.status == "InProgress" {
            progress(&format!("EKS to update {target}"));
            pause.wait().await;
            update = parse(take(self.get("describe an update", &address, &query).await?, "update"))?;
        }
        if update.status == "Successful" {
            return Ok(());
        }
        let remedy = match update.errors.iter().any(|issue| issue.code == "PodEvictionFailure") {
            true => "Loosen the pods' disruption budgets and resume, or set `drain.force` and apply.",
            false => "Mend the cause, and then resume.",
        };
        let cause = format!("The update of {target} ended as {}. {}.", update.status, in_words(&update.errors));
        Err(Error::new(ErrorCode::Cloud, cause).remedy(remedy))
    }

    /// Deletes it, unless that has begun, and waits until it is gone.
    pub async fn remove(&self, target: Target<'_>, query: &[(&str, &str)], progress: Progress<'_>) -> Result<()> {
        let (mut is_asked, mut pause) = (false, Pause::default());
        while let Some(standing) = self.describe::<Standing>(target).await? {
            if is_asked && standing.status == "DELETE_FAILED" {
                return Err(standing.failure(&target.to_string()));
            }
            if !is_asked && standing.status != "DELETING" {
                match self.delete(&format!("delete {target}"), &target.path(), query).await {
                    Ok(()) => is_asked = true,
                    Err(error) if error.code == ErrorCode::Conflict && standing.is_busy() => {}
                    Err(error) => return Err(error),
                }
            }
            progress(&format!("{target} to go"));
            pause.wait().await;
        }
        Ok(())
    }
}
