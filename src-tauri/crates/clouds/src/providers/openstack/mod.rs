//! OpenStack: Keystone, Nova, Neutron and Glance, with Octavia and Cinder where the cloud has them.

mod balancer;
mod catalogue;
pub mod client;
mod cloud;
pub mod controller;
pub mod delegated;
mod files;
mod firewall;
mod floating;
mod images;
pub mod keystone;
mod kinds;
mod network;
mod refusals;
pub mod server_groups;
mod servers;
pub mod settings;
mod volumes;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use slipway_model::{ProviderInfo, Result};
use url::Url;

use crate::{Cloud, Entry, Fields, Provider, Source};

const NAME: &str = "OpenStack";

pub struct OpenStack;

pub fn project(cloud: Arc<dyn Cloud>) -> Result<Arc<client::Project>> {
    super::as_provider(cloud, NAME)
}

impl Provider for OpenStack {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "openstack",
            title: NAME,
            files: "clouds.yaml or an openrc file",
            machines: true,
            fields: settings::fields(),
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        let folders = [home.join(".config").join("openstack"), "/etc/openstack".into()];
        folders.iter().flat_map(|folder| ["clouds.yaml", "clouds.yml"].map(|name| folder.join(name))).collect()
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        files::import(source)
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(client::Project::new(settings::Settings::read(fields, endpoint)?)?))
    }
}
