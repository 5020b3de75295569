//! Preferences, pinned host keys, and facts about this installation.

use slipway_model::*;

use crate::{App, not_found};

impl App {
    pub async fn about(&self) -> Result<About> {
        Ok(About {
            version: env!("CARGO_PKG_VERSION").into(),
            data_folder: self.store().folder().display().to_string(),
            kubeconfig_path: self.kubeconfig_path().display().to_string(),
        })
    }

    pub async fn settings(&self) -> Result<Settings> {
        self.store().settings()
    }

    pub async fn save_settings(&self, settings: Settings) -> Result<()> {
        self.store().save_settings(&settings)
    }

    pub async fn secrets_state(&self) -> Result<SecretsState> {
        self.context.with_secrets(|secrets| secrets.state()).await
    }

    pub async fn host_keys(&self) -> Result<Vec<HostKey>> {
        self.store().host_keys(None)
    }

    pub async fn forget_host_key(&self, host: String) -> Result<()> {
        if !self.store().forget_host_key(&host)? {
            return Err(not_found("pinned host", &host, "slipway host-key list"));
        }
        self.context.ssh.drop_connections();
        Ok(())
    }
}
