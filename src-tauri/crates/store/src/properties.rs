//! Single values that belong to the folder as a whole, the user's settings among them.

use serde::{Serialize, de::DeserializeOwned};
use slipway_model::{Error, Result, Settings};

use crate::{
    Store,
    columns::{Columns, Json, select},
};

impl Store {
    pub fn settings(&self) -> Result<Settings> {
        Ok(self.property("settings")?.unwrap_or_default())
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        if !(1..=Settings::MAX_CONCURRENCY).contains(&settings.concurrency) {
            return Err(Error::bad_input(format!("{} steps cannot run at once.", settings.concurrency))
                .about("concurrency")
                .remedy(format!("Choose a number from 1 to {}.", Settings::MAX_CONCURRENCY)));
        }
        self.set_property("settings", settings)
    }

    /// Tells this data folder from every other, wherever it is moved.
    pub fn folder_id(&self) -> Result<String> {
        self.property("folder-id")?.ok_or_else(|| Error::internal("The data folder has no id."))
    }

    pub(crate) fn property<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.read(|db| {
            Ok(select(db, "SELECT value FROM properties WHERE name = ?", [name], |row| row.json("value"))?.pop())
        })
    }

    pub(crate) fn set_property(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO properties VALUES (?, ?)", (name, Json(value))).map(drop)
    }
}
