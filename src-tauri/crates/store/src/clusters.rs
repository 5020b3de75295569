//! Clusters, and the ledger of what was made for each.

use rusqlite::{Connection, Row};
use slipway_model::{ClusterRecord, Error, ErrorCode, Millis, OperationId, Resource, Result};

use crate::{
    Store,
    columns::{Columns, Json, exists, select},
    database::Outcome,
};

impl Store {
    pub fn save_cluster(&self, cluster: &ClusterRecord) -> Result<()> {
        self.write(|db| save(db, cluster))
    }

    pub fn cluster(&self, name: &str) -> Result<Option<ClusterRecord>> {
        self.read(|db| Ok(select(db, "SELECT * FROM clusters WHERE name = ?", [name], from_row)?.pop()))
    }

    /// By name.
    pub fn clusters(&self) -> Result<Vec<ClusterRecord>> {
        self.read(|db| select(db, "SELECT * FROM clusters ORDER BY name", [], from_row))
    }

    /// When the first of the cluster's certificates expires, as they were last seen.
    pub fn expiry(&self, cluster_id: &str) -> Result<Option<Millis>> {
        let sql = "SELECT expires_at FROM clusters WHERE id = ? AND expires_at IS NOT NULL";
        self.read(|db| Ok(select(db, sql, [cluster_id], |row| row.get(0))?.pop()))
    }

    pub fn note_expiry(&self, cluster_id: &str, at: Millis) -> Result<()> {
        self.set_expiry(cluster_id, Some(at))
    }

    /// `None` for a credential that does not expire.
    pub fn set_expiry(&self, cluster_id: &str, at: Option<Millis>) -> Result<()> {
        self.execute("UPDATE clusters SET expires_at = ?2 WHERE id = ?1 AND expires_at IS NOT ?2", (cluster_id, at))
            .map(drop)
    }

    /// Its ledger goes with it; its operations stay.
    pub fn remove_cluster(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM clusters WHERE id = ?", [id]).map(drop)
    }

    /// Adds or updates a line of the ledger, which is on the disk when this returns. The cluster must be saved first.
    pub fn record_resource(&self, cluster_id: &str, resource: &Resource) -> Result<()> {
        self.record_resources(cluster_id, std::slice::from_ref(resource))
    }

    /// All of them, or none.
    pub fn record_resources(&self, cluster_id: &str, resources: &[Resource]) -> Result<()> {
        let sql = "INSERT INTO resources (cluster_id, kind, name, detail) VALUES (?, ?, ?, ?)
                   ON CONFLICT (cluster_id, kind, name) DO UPDATE SET detail = excluded.detail";
        self.write(|db| {
            for Resource { kind, name, detail } in resources {
                db.execute(sql, (cluster_id, kind, name, Json(detail)))?;
            }
            Ok(())
        })
    }

    pub fn resource(&self, cluster_id: &str, kind: &str, name: &str) -> Result<Option<Resource>> {
        let sql = "SELECT * FROM resources WHERE cluster_id = ? AND kind = ? AND name = ?";
        self.read(|db| Ok(select(db, sql, [cluster_id, kind, name], resource)?.pop()))
    }

    /// In the order that they were first recorded.
    pub fn resources(&self, cluster_id: &str) -> Result<Vec<Resource>> {
        self.read(|db| select(db, "SELECT * FROM resources WHERE cluster_id = ? ORDER BY id", [cluster_id], resource))
    }

    /// Of any cluster that has had this name.
    pub fn last_operation_named(&self, cluster: &str) -> Result<Option<OperationId>> {
        let sql = "SELECT id FROM operations WHERE cluster = ? ORDER BY id DESC LIMIT 1";
        self.read(|db| Ok(select(db, sql, [cluster], |row| row.get(0))?.pop()))
    }

    pub fn remove_resource(&self, cluster_id: &str, kind: &str, name: &str) -> Result<()> {
        self.execute("DELETE FROM resources WHERE cluster_id = ? AND kind = ? AND name = ?", [cluster_id, kind, name])
            .map(drop)
    }
}

fn save(db: &Connection, cluster: &ClusterRecord) -> Outcome<()> {
    let ClusterRecord { id, profile, kubernetes, resolved, created_at } = cluster;
    if exists(db, "SELECT 1 FROM clusters WHERE name = ? AND id != ?", [&profile.name, id])? {
        let taken = Error::new(ErrorCode::Conflict, "Another cluster has this name.");
        return Err(taken.about(&profile.name).remedy("Choose another name.").into());
    }
    db.execute(
        "INSERT INTO clusters (id, name, profile, kubernetes, resolved, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT (id) DO UPDATE SET name = ?2, profile = ?3, kubernetes = ?4, resolved = ?5",
        (id, &profile.name, Json(profile), kubernetes, Json(resolved), created_at),
    )?;
    Ok(())
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<ClusterRecord> {
    Ok(ClusterRecord {
        id: row.get("id")?,
        profile: row.json("profile")?,
        kubernetes: row.get("kubernetes")?,
        resolved: row.json("resolved")?,
        created_at: row.get("created_at")?,
    })
}

fn resource(row: &Row<'_>) -> rusqlite::Result<Resource> {
    Ok(Resource { kind: row.get("kind")?, name: row.get("name")?, detail: row.json("detail")? })
}
