//! The record of where each secret is, which tells one that is out of reach from one that never was.

use serde::{Deserialize, Serialize};
use slipway_model::Result;

use crate::{
    Store,
    columns::{Columns, Word, select},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    Keyring,
    /// In the database, under a key that is in the keyring.
    Sealed,
    /// In the database, under the vault's key.
    Vault,
}

impl Store {
    /// With its sealed bytes, if it has any.
    pub(super) fn secret_place(&self, name: &str) -> Result<Option<(Place, Vec<u8>)>> {
        let sql = "SELECT place, sealed FROM secrets WHERE name = ?";
        self.read(|db| Ok(select(db, sql, [name], |row| Ok((row.word("place")?, row.get("sealed")?)))?.pop()))
    }

    /// `None` removes the secret. A keyring entry that this leaves unused is listed as discarded.
    pub(super) fn set_secret_place(&self, name: &str, place: Option<(Place, &[u8])>) -> Result<()> {
        self.write(|db| {
            db.execute(
                "INSERT OR IGNORE INTO discarded_entries SELECT name FROM secrets WHERE name = ? AND place = 'keyring'",
                [name],
            )?;
            db.execute("DELETE FROM secrets WHERE name = ?", [name])?;
            if let Some((place, sealed)) = place {
                db.execute("INSERT INTO secrets VALUES (?, ?, ?)", (name, Word(place), sealed))?;
                if place == Place::Keyring {
                    db.execute("DELETE FROM discarded_entries WHERE name = ?", [name])?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn discarded_entries(&self) -> Result<Vec<String>> {
        self.read(|db| select(db, "SELECT name FROM discarded_entries", [], |row| row.get(0)))
    }

    pub(super) fn confirm_discarded(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM discarded_entries WHERE name = ?", [name]).map(drop)
    }
}
