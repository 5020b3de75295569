//! Google Compute Engine.

mod balancer;
mod catalogue;
mod check;
mod client;
mod cloud;
mod controller;
mod faults;
mod files;
mod firewall;
mod identity;
mod instance;
mod kinds;
mod login;
mod marks;
mod network;
mod prices;
mod resources;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use slipway_model::{Field, ProviderInfo, Result};
use url::Url;

use crate::{Cloud, Entry, Fields, Provider, Source};

pub struct Gce;

impl Provider for Gce {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "gce",
            title: "Google Compute Engine",
            files: "A service account's JSON key, or gcloud's application_default_credentials.json",
            machines: true,
            fields: vec![
                Field::new("project_id", "Project id", "The project in which machines are made, such as shop-481516."),
                Field::new("client_email", "Service account", "Its e-mail address.").optional(),
                Field::new("private_key", "Private key", "The service account's, in PEM.").optional().secret().long(),
                Field::new("private_key_id", "Key id", "Which of the service account's keys it is.").optional(),
                Field::new("client_id", "OAuth client id", "For a user's login, not a service account.").optional(),
                Field::new("client_secret", "OAuth client secret", "For a user's login.").optional().secret(),
                Field::new("refresh_token", "Refresh token", "For a user's login.").optional().secret(),
            ],
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        let settings = if cfg!(windows) { "AppData/Roaming" } else { ".config" };
        vec![home.join(settings).join("gcloud/application_default_credentials.json")]
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        Ok(vec![files::read(source.text())?])
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(client::Project::new(fields, endpoint)?))
    }
}
