//! What the application keeps for SSH: pinned host keys and saved credentials.

use async_trait::async_trait;
use slipway_model::{HostKey, Result, Secret};

#[derive(Clone, Debug)]
pub enum Login {
    /// A private key, as unencrypted OpenSSH text.
    Key(Secret),
    Password(Secret),
}

#[async_trait]
pub trait Keychain: Send + Sync {
    /// `host` is as `known_hosts` names it: `host`, or `[host]:port`.
    fn pinned(&self, host: &str) -> Result<Vec<HostKey>>;
    fn pin(&self, key: &HostKey) -> Result<()>;
    async fn credential(&self, name: &str) -> Result<Login>;
}
