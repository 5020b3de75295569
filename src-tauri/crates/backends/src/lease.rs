//! Keeps two operators apart: an operation holds the cluster's Lease from its start to its end.
//!
//! While the API is down there is no Lease to take, and the work that mends it must go ahead. It is taken once it can be.

use std::time::Duration;

use slipway_cluster::{Api, LEASE_SECONDS, LeaseState};
use slipway_engine::Companion;
use slipway_model::{ClusterRecord, Error, ErrorCode, Millis, Result};
use slipway_store::now;
use tokio::time::{sleep, timeout};

use crate::Context;

const RENEW_EVERY: Duration = Duration::from_secs(10);
const RELEASE_DEADLINE: Duration = Duration::from_secs(5);

pub struct Lease {
    context: Context,
    record: ClusterRecord,
    /// The same for every process on this data folder, which the local lock keeps apart. So a resume need not wait.
    me: String,
    /// Operators' clocks may differ, so all go by the control plane's.
    clock_ahead: Millis,
    api: Option<Api>,
    planned_on: LeaseState,
    /// A hold from before this came out of a backup.
    void_until: Millis,
}

impl Lease {
    pub async fn observe(
        context: &Context,
        record: &ClusterRecord,
        api: Option<Api>,
        clock_ahead: Millis,
    ) -> Result<Self> {
        let computer = hostname::get().unwrap_or_default();
        let me = format!("{} ({})", computer.to_string_lossy(), context.store.folder_id()?);
        let planned_on = match &api {
            Some(api) => api.lease().await?,
            None => LeaseState::default(),
        };
        Ok(Self { context: context.clone(), record: record.clone(), me, clock_ahead, api, planned_on, void_until: 0 })
    }

    /// The client with which the plan was made, if the API answered.
    pub fn api(&self) -> Option<Api> {
        self.api.clone()
    }

    pub fn restoring(self, taken_at: Millis) -> Self {
        // A backup's time is in whole seconds.
        Self { void_until: taken_at + 1000, ..self }
    }

    /// Someone else held it when the plan was made.
    pub fn conflict(&self) -> Option<Error> {
        self.check(&self.planned_on).err()
    }

    /// Refuses a plan that someone else's work may have outdated.
    pub async fn take(&self) -> Result<()> {
        let Some(api) = &self.api else { return Ok(()) };
        let state = api.lease().await?;
        self.check(&state)?;
        if state != self.planned_on {
            let cause = "Another operator has changed the cluster since this plan was made.";
            return Err(Error::new(ErrorCode::PlanChanged, cause)
                .about(&self.record.profile.name)
                .remedy("Plan again."));
        }
        match api.set_lease(&state, Some(&self.me), self.now()).await {
            Err(error) => self.check(&api.lease().await?).and(Err(error)),
            taken => taken,
        }
    }

    /// Fails, and so stops the operation, only if someone else has taken over.
    pub fn keep(mut self) -> Companion {
        Box::new(|ended| {
            Box::pin(async move {
                if let Some(lost) = ended.run_until_cancelled(self.renew_for_ever()).await {
                    return Err(lost);
                }
                if self.api.is_some() && !matches!(timeout(RELEASE_DEADLINE, self.write(false)).await, Ok(Ok(()))) {
                    tracing::info!("the lease was not released, and will expire");
                }
                Ok(())
            })
        })
    }

    async fn renew_for_ever(&mut self) -> Error {
        loop {
            sleep(RENEW_EVERY).await;
            match self.write(true).await {
                Err(error) if error.code == ErrorCode::Busy => return error,
                _ => {}
            }
        }
    }

    async fn write(&mut self, held: bool) -> Result<()> {
        let (api, state) = self.read().await?;
        self.check(&state)?;
        api.set_lease(&state, held.then_some(&self.me), self.now()).await
    }

    /// The operation may have replaced the control plane, or the credential, that the last client had.
    async fn read(&mut self) -> Result<(Api, LeaseState)> {
        if let Some(api) = &self.api
            && let Ok(Ok(state)) = timeout(RELEASE_DEADLINE / 2, api.lease()).await
        {
            return Ok((api.clone(), state));
        }
        let api = self.context.connect(&self.record).await?;
        self.api = Some(api.clone());
        let state = api.lease().await?;
        Ok((api, state))
    }

    fn check(&self, state: &LeaseState) -> Result<()> {
        let holder =
            state.holder_at(self.now()).filter(|holder| *holder != self.me && state.renewed_at > self.void_until);
        let Some(holder) = holder else { return Ok(()) };
        Err(Error::new(ErrorCode::Busy, format!("Slipway on {holder} is changing the cluster."))
            .about(&self.record.profile.name)
            .remedy(format!("Wait for it to finish. If it has died, its lease ends within {LEASE_SECONDS} s.")))
    }

    fn now(&self) -> Millis {
        now() + self.clock_ahead
    }
}
