//! Amazon Web Services.
//!
//! `api` and `credentials` serve any of its services. `ec2` builds on them what a kubeadm cluster needs.

pub mod api;
pub mod credentials;
pub mod ec2;
mod import;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use slipway_model::{Field, ProviderInfo, Result};
use url::Url;

use self::{api::Client, credentials::Login, ec2::Ec2};
use crate::{Cloud, Entry, Fields, Provider, Source};

pub struct Aws;

pub fn account(cloud: Arc<dyn Cloud>) -> Result<Arc<Ec2>> {
    super::as_provider(cloud, api::NAME)
}

impl Provider for Aws {
    /// Single sign-on, programs and chains of roles have further fields, which only an import fills.
    fn info(&self) -> ProviderInfo {
        let fields = [
            Field::new("access_key_id", "Access key ID", "From IAM, under a user's security credentials."),
            Field::new("secret_access_key", "Secret access key", "Shown once, when the key is made.").secret(),
            Field::new("session_token", "Session token", "Only temporary keys have one.").secret(),
            Field::new("region", "Home region", "Needed only in GovCloud, China and the European Sovereign Cloud."),
            Field::new("role_arn", "Role ARN", "A role to assume with the key."),
            Field::new("external_id", "External ID", "If the role asks for one."),
        ];
        ProviderInfo {
            id: "aws",
            title: "Amazon Web Services",
            files: "An access key's CSV or JSON, ~/.aws/credentials, ~/.aws/config, or `export AWS_…` lines",
            machines: true,
            fields: fields.map(Field::optional).into(),
        }
    }

    /// Either brings the other with it.
    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        let (credentials, config) = (home.join(".aws").join("credentials"), home.join(".aws").join("config"));
        vec![if config.is_file() && !credentials.is_file() { config } else { credentials }]
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        import::entries(source)
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        let login = Login::of(fields)?;
        Ok(Arc::new(Ec2 { home: login.home.clone(), client: Client::new(login.credentials(endpoint)?, endpoint)? }))
    }
}
