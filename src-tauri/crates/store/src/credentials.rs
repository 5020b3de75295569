//! The public half of saved keys and passwords. Their secret half is in [`crate::Secrets`].

use rusqlite::Connection;
use slipway_model::{ClusterRecord, Credential, Error, ErrorCode, Result, SavedProfile};

use crate::{
    Store,
    columns::{Columns, Json, Word, exists, select},
    database::Outcome,
};

impl Store {
    /// By name.
    pub fn credentials(&self) -> Result<Vec<Credential>> {
        self.read(|db| {
            select(db, "SELECT * FROM credentials ORDER BY name", [], |row| {
                Ok(Credential {
                    id: row.get("id")?,
                    name: row.get("name")?,
                    kind: row.word("kind")?,
                    public_key: row.get("public_key")?,
                    fingerprint: row.get("fingerprint")?,
                    created_at: row.get("created_at")?,
                })
            })
        })
    }

    pub fn add_credential(&self, credential: &Credential) -> Result<()> {
        let Credential { id, name, kind, public_key, fingerprint, created_at } = credential;
        self.write(|db| {
            ensure_free(db, name, id)?;
            let row = (id, name, Word(kind), public_key, fingerprint, created_at);
            db.execute("INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?)", row)?;
            Ok(())
        })
    }

    pub fn remove_credential(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM credentials WHERE id = ?", [id]).map(drop)
    }

    /// `clusters` and `profiles` are its users, rewritten to the new name. All of it happens, or none.
    pub fn rename_credential(
        &self,
        id: &str,
        to: &str,
        clusters: &[ClusterRecord],
        profiles: &[SavedProfile],
    ) -> Result<()> {
        self.write(|db| {
            ensure_free(db, to, id)?;
            if db.execute("UPDATE credentials SET name = ? WHERE id = ?", [to, id])? == 0 {
                return Err(Error::new(ErrorCode::NotFound, "The credential has been removed.").into());
            }
            for cluster in clusters {
                db.execute("UPDATE clusters SET profile = ? WHERE id = ?", (Json(&cluster.profile), &cluster.id))?;
            }
            for SavedProfile { profile, text, updated_at } in profiles {
                let row = (Json(profile), text, updated_at, &profile.name);
                db.execute("UPDATE profiles SET profile = ?, text = ?, updated_at = ? WHERE name = ?", row)?;
            }
            Ok(())
        })
    }
}

fn ensure_free(db: &Connection, name: &str, for_id: &str) -> Outcome<()> {
    if exists(db, "SELECT 1 FROM credentials WHERE name = ? AND id != ?", [name, for_id])? {
        let taken = Error::new(ErrorCode::Conflict, "A credential has this name already.");
        return Err(taken.about(name).remedy("Choose another name.").into());
    }
    Ok(())
}
