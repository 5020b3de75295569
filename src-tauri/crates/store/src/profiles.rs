//! Saved profiles, each with the text that it was written in.

use rusqlite::Row;
use slipway_model::{Error, ErrorCode, Profile, Result, SavedProfile};

use crate::{
    Store,
    columns::{Columns, Json, exists, select},
    now,
};

impl Store {
    /// By name.
    pub fn profiles(&self) -> Result<Vec<SavedProfile>> {
        self.read(|db| select(db, "SELECT * FROM profiles ORDER BY name", [], from_row))
    }

    pub fn profile(&self, name: &str) -> Result<Option<SavedProfile>> {
        self.read(|db| Ok(select(db, "SELECT * FROM profiles WHERE name = ?", [name], from_row)?.pop()))
    }

    /// `replaces` is the name that the profile was saved under. The name of any other profile is a conflict.
    pub fn save_profile(&self, profile: &Profile, text: &str, replaces: Option<&str>) -> Result<SavedProfile> {
        let saved = SavedProfile { profile: profile.clone(), text: text.to_owned(), updated_at: now() };
        self.write(|db| {
            db.execute("DELETE FROM profiles WHERE name = ?", [replaces])?;
            if exists(db, "SELECT 1 FROM profiles WHERE name = ?", [&profile.name])? {
                let taken = Error::new(ErrorCode::Conflict, "A saved profile has this name already.");
                return Err(taken.about(&profile.name).remedy("Choose another name, or replace that profile.").into());
            }
            db.execute(
                "INSERT INTO profiles VALUES (?, ?, ?, ?)",
                (&profile.name, Json(profile), text, saved.updated_at),
            )?;
            Ok(saved)
        })
    }

    pub fn remove_profile(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM profiles WHERE name = ?", [name]).map(drop)
    }
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<SavedProfile> {
    Ok(SavedProfile { profile: row.json("profile")?, text: row.get("text")?, updated_at: row.get("updated_at")? })
}
