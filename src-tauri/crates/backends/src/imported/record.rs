//! What is kept of an imported cluster: its origin in the record, and its connection with the secrets.

use aws_lc_rs::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use slipway_cluster::kubeconfig::Connection;
use slipway_model::*;
use slipway_store::{new_id, now};

use crate::{ApiEndpoint, Context, identity_secret};

/// An imported cluster's `resolved`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub context: String,
    pub server: String,
    source: String,
    /// Makes every import a change of the record, at which a watch that was refused tries again.
    imported_at: Millis,
    /// A digest of the command or token file that the user approved.
    approved: Option<String>,
    /// Where the user said that the plugin's program is.
    pub plugin_path: Option<String>,
}

impl Origin {
    pub fn of(record: &ClusterRecord) -> Result<Self> {
        Self::deserialize(&record.resolved).map_err(Error::internal)
    }

    pub fn approves(record: &ClusterRecord, connection: &Connection) -> bool {
        Self::of(record).is_ok_and(|origin| origin.approved == approval(&record.id, connection))
    }

    pub(super) fn save(&self, context: &Context, record: ClusterRecord) -> Result<()> {
        let resolved = serde_json::to_value(self).map_err(Error::internal)?;
        context.store.save_cluster(&ClusterRecord { resolved, ..record })
    }
}

fn approval(cluster_id: &str, connection: &Connection) -> Option<String> {
    let salted = Secret::new(format!("{cluster_id}{}", connection.approved_part().expose()));
    connection.consent().map(|_| hex::encode(digest(&SHA256, salted.expose().as_bytes())))
}

/// Adds the cluster, or refreshes `before`. The caller holds its lock, and has the user's consent if it needs any.
pub async fn save(
    context: &Context,
    before: Option<ClusterRecord>,
    candidate: &ImportCandidate,
    connection: &Connection,
) -> Result<()> {
    let is_new = before.is_none();
    let same_command = before.as_ref().filter(|before| Origin::approves(before, connection));
    let plugin_path = same_command.and_then(|before| Origin::of(before).ok()?.plugin_path);
    let record = before.unwrap_or_else(|| new_record(&candidate.name));
    let (id, ImportCandidate { context: name, server, source, .. }) = (record.id.clone(), candidate.clone());
    let approved = approval(&id, connection);
    let origin = Origin { context: name, server, source, imported_at: now(), approved, plugin_path };
    // The secret goes first: a watch connects as soon as it sees the record.
    let (entry, secret) = (identity_secret(&id), connection.to_secret()?);
    context.with_secrets(move |secrets| secrets.put(&entry, &secret)).await?;
    match origin.save(context, record) {
        Ok(()) => context.store.set_expiry(&id, connection.expires_at()),
        Err(error) if is_new => context.forget(&id).await.and(Err(error)),
        Err(error) => Err(error),
    }
}

/// Adds a cluster that a managed service has listed. The caller holds the name's lock.
pub fn save_listed(context: &Context, name: &str, endpoint: &ApiEndpoint) -> Result<ClusterRecord> {
    let (mut record, source) = (new_record(name), format!("{}/{}", endpoint.backend, endpoint.region));
    let (place, server) = (format!("{source}/{}", endpoint.name), endpoint.server.clone());
    let mut origin = Origin { context: place, server, source, imported_at: 0, approved: None, plugin_path: None };
    origin.save(context, record.clone())?;
    endpoint.save(context, &record.id).inspect_err(|_| drop(context.store.remove_cluster(&record.id)))?;
    // The ledger needs the record first, and a watch that came between the two tries again at this change.
    origin.imported_at = now();
    record.resolved = serde_json::to_value(&origin).map_err(Error::internal)?;
    context.store.save_cluster(&record).map(|()| record)
}

fn new_record(name: &str) -> ClusterRecord {
    ClusterRecord {
        id: new_id(),
        profile: Profile { name: name.into(), backend: Some(BackendKind::Imported), ..Profile::default() },
        kubernetes: None,
        resolved: serde_json::Value::Null,
        created_at: now(),
    }
}

/// As it was imported.
pub(super) async fn saved(context: &Context, record: &ClusterRecord) -> Result<Connection> {
    let entry = identity_secret(&record.id);
    let secret = context.with_secrets(move |secrets| secrets.get(&entry)).await?;
    let connection = secret.as_ref().map(Connection::from_secret).transpose()?;
    connection.filter(|connection| Origin::approves(record, connection)).ok_or_else(|| {
        Error::new(ErrorCode::Unauthorised, "The cluster's credential is gone, or is not the one that was approved.")
            .about(&record.profile.name)
            .remedy("Import its kubeconfig again.")
    })
}

/// For other programs to use.
pub async fn connection(context: &Context, record: &ClusterRecord) -> Result<Connection> {
    let connection = saved(context, record).await?;
    Ok(match Origin::of(record)?.plugin_path {
        Some(path) => connection.with_program(&path),
        None => connection,
    })
}
