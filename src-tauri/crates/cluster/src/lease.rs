//! The Lease `kube-system/slipway`, which says who is changing the cluster.

use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::api::{ObjectMeta, PostParams};
use slipway_model::{Error, Millis, Result};

use crate::Api;

const NAME: &str = "slipway";
/// How long a holder that has fallen silent keeps the others out.
pub const LEASE_SECONDS: i32 = 60;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeaseState {
    holder: Option<String>,
    pub renewed_at: Millis,
    /// `None` if there is no Lease yet.
    version: Option<String>,
}

impl LeaseState {
    pub fn holder_at(&self, now: Millis) -> Option<&str> {
        self.holder.as_deref().filter(|_| now < self.renewed_at + Millis::from(LEASE_SECONDS) * 1000)
    }
}

impl Api {
    pub async fn lease(&self) -> Result<LeaseState> {
        let Some(lease) = self.request(self.system::<Lease>().get_opt(NAME)).await? else {
            return Ok(LeaseState::default());
        };
        let spec = lease.spec.unwrap_or_default();
        Ok(LeaseState {
            holder: spec.holder_identity,
            renewed_at: spec.renew_time.map_or(0, |time| time.0.as_millisecond()),
            version: lease.metadata.resource_version,
        })
    }

    /// Fails, as a conflict, unless the Lease is still as it was `seen`.
    pub async fn set_lease(&self, seen: &LeaseState, holder: Option<&str>, now: Millis) -> Result<()> {
        let lease = Lease {
            metadata: ObjectMeta {
                name: Some(NAME.into()),
                resource_version: seen.version.clone(),
                ..Default::default()
            },
            spec: Some(LeaseSpec {
                holder_identity: holder.map(Into::into),
                lease_duration_seconds: Some(LEASE_SECONDS),
                renew_time: Some(MicroTime(
                    k8s_openapi::jiff::Timestamp::from_millisecond(now).map_err(Error::internal)?,
                )),
                ..Default::default()
            }),
        };
        let (leases, how) = (self.system::<Lease>(), PostParams::default());
        match seen.version {
            Some(_) => self.request(leases.replace(NAME, &how, &lease)).await.map(drop),
            None => self.request(leases.create(&how, &lease)).await.map(drop),
        }
    }
}
