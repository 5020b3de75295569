//! `profile`: the profiles saved in the data folder.

use std::process::ExitCode;

use serde_json::json;
use slipway_model::{Error, ErrorCode, Result, SavedProfile};

use super::Cli;
use crate::{arguments::ProfileCommand, text};

impl Cli {
    pub async fn profile(&self, command: ProfileCommand) -> Result<ExitCode> {
        match command {
            ProfileCommand::List => {
                let empty = "There are no saved profiles. Save one with `slipway profile import FILE`.";
                self.listing(&self.app.profiles().await?, text::profiles, empty)
            }
            ProfileCommand::Show { name } => {
                let saved = self.saved_profile(&name).await?;
                self.output.result(&saved, || saved.text.clone())
            }
            ProfileCommand::Import { file, replace } => {
                let saved = self.app.import_profile(&file, replace).await.map_err(|error| match error.code {
                    ErrorCode::Conflict => error.remedy("Pass --replace, or change the name in the file."),
                    _ => error,
                })?;
                self.output.result(&saved, || format!("Saved the profile {}.", saved.profile.name))
            }
            ProfileCommand::Export { name, file } => {
                self.app.export_profile(&name, &file).await?;
                self.output.result(&json!({ "path": file.to_string_lossy() }), || format!("Wrote {}.", file.display()))
            }
            ProfileCommand::Duplicate { name } => {
                let copy = self.app.duplicate_profile(name).await?;
                self.output.result(&copy, || format!("Saved a copy as {}.", copy.profile.name))
            }
            ProfileCommand::Remove { name } => {
                self.saved_profile(&name).await?;
                self.asker.approve(&format!("Remove the saved profile {name}"))?;
                self.app.remove_profile(name.clone()).await?;
                self.output.result(&json!({ "removed": name }), || format!("Removed the profile {name}."))
            }
        }
    }

    async fn saved_profile(&self, name: &str) -> Result<SavedProfile> {
        self.app.profiles().await?.into_iter().find(|saved| saved.profile.name == name).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "No saved profile has this name.")
                .about(name)
                .remedy("`slipway profile list` lists them.")
        })
    }
}
