//! CB-Tumblebug 0.13, a server that holds the keys to NCP and other clouds. A region is one of its connections.
//!
//! It passes each call on to CB-Spider, and answers once the cloud is done. Names are unique in a namespace, and
//! its lists come whole from its own records.

mod account;
mod api;
mod catalogue;
mod cloud;
mod connection;
mod faults;
mod firewall;
mod key;
mod machine;
mod network;
mod parts;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use slipway_model::{Field, ProviderInfo, Result};
use url::Url;

use crate::{Cloud, Entry, Fields, Provider, Source};

const NAME: &str = "CB-Tumblebug";

pub struct Tumblebug;

impl Provider for Tumblebug {
    fn info(&self) -> ProviderInfo {
        let optional = |key, label, help| Field::new(key, label, help).optional();
        ProviderInfo {
            id: "tumblebug",
            title: NAME,
            files: "The server's setup.env or .env, or the fields as JSON or YAML",
            machines: true,
            fields: vec![
                optional("server", "Server", "Its address, such as https://tumblebug.example.com or localhost:1323."),
                optional("username", "User name", "The server's TB_API_USERNAME."),
                optional("password", "Password", "The server's TB_API_PASSWORD.").secret(),
                optional("token", "Bearer token", "Instead of a user name and a password.").secret(),
                optional("namespace", "Namespace", "Where resources are made. Empty: `default`."),
                optional("holder", "Credential holder", "Whose keys to the clouds are used. Empty: the server's own."),
            ],
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        let checkout = home.join("go/src/github.com/cloud-barista/cb-tumblebug");
        vec![checkout.join(".env"), checkout.join("conf/setup.env")]
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        let fields = account::read(source.text())?;
        let name = fields.get("namespace").unwrap_or(account::DEFAULT_NAMESPACE).to_owned();
        Ok(vec![Entry::new(name, account::authorization(&fields).map(|_| fields))])
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(api::Server::new(fields, endpoint)?))
    }
}
