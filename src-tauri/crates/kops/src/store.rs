//! Reads the state store. Only S3's own "no such key" counts as absent, which a program's failure could not tell.

use std::collections::BTreeMap;

use serde_json::Value;
use slipway_clouds::{
    MARK,
    aws::{api::Bucket, ec2::Ec2},
};
use slipway_model::*;

use crate::{layout::Resolved, reports::Lock};

/// kOps's objects, as the store has them.
pub struct Registered {
    pub cluster: Value,
    pub groups: BTreeMap<String, Value>,
}

#[derive(Clone, Copy)]
pub struct Store<'a> {
    pub bucket: Bucket<'a>,
    resolved: &'a Resolved,
}

impl Registered {
    pub fn kubernetes(&self) -> Result<Version> {
        Version::try_from(self.cluster["spec"]["kubernetesVersion"].as_str().unwrap_or_default().to_owned())
    }
}

impl<'a> Store<'a> {
    pub fn new(ec2: &'a Ec2, resolved: &'a Resolved) -> Self {
        let (region, name) = (resolved.store.region.as_str(), resolved.store.bucket.as_str());
        Self { bucket: Bucket { client: &ec2.client, region, name }, resolved }
    }

    /// Refuses a cluster of the same name that has another's mark.
    pub async fn registered(self, cluster_id: &str) -> Result<Option<Registered>> {
        let prefix = self.resolved.prefix();
        let Some(cluster) = self.document(&format!("{prefix}config")).await? else { return Ok(None) };
        if cluster["spec"]["cloudLabels"][MARK] != cluster_id {
            let cause = format!("The state store's cluster {} does not carry this cluster's mark.", self.resolved.name);
            let remedy = format!("If it is this cluster, put `{MARK}: {cluster_id}` back among its cloudLabels.");
            return Err(Error::new(ErrorCode::Conflict, cause).about(self.resolved.store.url()).remedy(remedy));
        }
        let (folder, mut groups) = (format!("{prefix}instancegroup/"), BTreeMap::new());
        for key in self.bucket.keys(&folder).await? {
            if let Some(name) = key.strip_prefix(&folder).filter(|name| !name.is_empty())
                && let Some(group) = self.document(&key).await?
            {
                groups.insert(name.to_owned(), group);
            }
        }
        Ok(Some(Registered { cluster, groups }))
    }

    /// Terraform has written a state, if only an empty one.
    pub async fn has_state(self) -> Result<bool> {
        Ok(self.bucket.read(&self.resolved.state_key()).await?.is_some())
    }

    pub async fn lock(self) -> Result<Option<Lock>> {
        let key = self.resolved.lock_key();
        let Some(bytes) = self.bucket.read(&key).await? else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).map_err(|_| {
            Error::new(ErrorCode::Conflict, "Terraform's state has a lock that cannot be read.")
                .about(self.url_of(&key))
                .remedy("Once nobody runs Terraform on the cluster, delete that object.")
        })
    }

    pub async fn ensure_unlocked(self, cluster: &str) -> Result<()> {
        self.lock().await?.map_or(Ok(()), |lock| Err(lock.explanation(cluster)))
    }

    async fn document(self, key: &str) -> Result<Option<Value>> {
        let Some(bytes) = self.bucket.read(key).await? else { return Ok(None) };
        let document = serde_saphyr::from_str::<Value>(&String::from_utf8_lossy(&bytes)).ok().filter(Value::is_object);
        document.map(Some).ok_or_else(|| {
            Error::new(ErrorCode::Conflict, "It is not one of kOps's objects.")
                .about(self.url_of(key))
                .remedy("Restore an earlier version of it in S3.")
        })
    }

    fn url_of(self, key: &str) -> String {
        format!("s3://{}/{key}", self.bucket.name)
    }
}
