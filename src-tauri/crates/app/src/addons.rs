//! The catalogue, and how a cluster's add-ons stand. Changing them is applying a profile.

use slipway_addons::Catalogue;
use slipway_backends::addons::{self, Rendering};
use slipway_model::*;

use crate::App;

impl App {
    pub async fn addon_catalogue(&self, folders: Vec<String>) -> Result<Vec<AddonOffer>> {
        Catalogue::with(&folders)?.offers()
    }

    pub async fn addon_problems(&self, profile: Profile) -> Result<Vec<Error>> {
        let mut problems = profile.problems();
        problems.retain(|problem| problem.subject.as_ref().is_some_and(|subject| subject.starts_with("addons")));
        if problems.is_empty() {
            let found = self.record_for(profile).and_then(|record| addons::problems(&self.context, &record));
            problems.extend(found.err().into_iter().flat_map(Error::into_parts));
        }
        Ok(problems)
    }

    pub async fn addons(&self, name: String) -> Result<Vec<AddonStatus>> {
        addons::statuses(&self.context, &self.record(&name)?.0).await
    }

    pub async fn render_addon(&self, profile: Profile, addon: &str) -> Result<Rendering> {
        addons::render(&self.context, &self.record_for(profile)?, addon).await
    }

    pub async fn addon_secret(&self, name: String, addon: String, option: String) -> Result<String> {
        let secret = addons::generated_secret(&self.context, &self.record(&name)?.0, &addon, &option).await?;
        Ok(secret.expose().into())
    }
}
