//! The host keys that the user has approved.

use slipway_model::{HostKey, Result};

use crate::{Store, columns::select};

impl Store {
    /// One host's keys, or everyone's.
    pub fn host_keys(&self, host: Option<&str>) -> Result<Vec<HostKey>> {
        let sql = match host {
            Some(_) => "SELECT * FROM host_keys WHERE host = ? ORDER BY key",
            None => "SELECT * FROM host_keys ORDER BY host, key",
        };
        self.read(|db| {
            select(db, sql, rusqlite::params_from_iter(host), |row| {
                Ok(HostKey { host: row.get("host")?, key: row.get("key")?, fingerprint: row.get("fingerprint")? })
            })
        })
    }

    pub fn pin_host_key(&self, key: &HostKey) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO host_keys VALUES (?, ?, ?)", [&key.host, &key.key, &key.fingerprint])
            .map(drop)
    }

    /// Whether it had any.
    pub fn forget_host_key(&self, host: &str) -> Result<bool> {
        Ok(self.execute("DELETE FROM host_keys WHERE host = ?", [host])? > 0)
    }
}
