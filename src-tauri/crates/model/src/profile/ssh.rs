//! How to log in to a machine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What is omitted comes from `~/.ssh/config`, the agent and the default key files, as with `ssh`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "SSH settings, such as `user: ops`")]
#[ts(optional_fields)]
pub struct SshSettings {
    /// root, or a user who may run sudo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The path of a private key file. A relative path starts at the profile's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The name of a key or password saved in Slipway, instead of `key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
    /// The name of a password saved in Slipway, for sudo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sudo_credential: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    /// Jump hosts as in ProxyJump: `[user@]host[:port]`, joined by commas; or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jump: Option<String>,
    /// The address to dial for a cloud machine, whose host key is pinned under its name. No profile may set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    #[ts(skip)]
    pub dial: Option<String>,
}

impl SshSettings {
    /// These settings, with `base` filling the gaps. `key` and `credential` are one choice, so they go together.
    pub fn over(&self, base: &Self) -> Self {
        let login = if self.key.is_some() || self.credential.is_some() { self } else { base };
        Self {
            user: self.user.as_ref().or(base.user.as_ref()).cloned(),
            key: login.key.clone(),
            credential: login.credential.clone(),
            sudo_credential: self.sudo_credential.as_ref().or(base.sudo_credential.as_ref()).cloned(),
            port: self.port.or(base.port),
            jump: self.jump.as_ref().or(base.jump.as_ref()).cloned(),
            dial: self.dial.clone(),
        }
    }

    /// The names of the saved credentials that these settings use.
    pub fn credentials_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.credential.iter_mut().chain(&mut self.sudo_credential)
    }
}
