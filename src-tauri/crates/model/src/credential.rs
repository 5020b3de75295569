//! SSH keys and passwords that Slipway keeps. Their secret parts are never in these types.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, Secret};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CredentialKind {
    SshKey,
    Password,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    /// Names the secret, so that renaming leaves the keyring alone.
    pub id: String,
    /// What profiles refer to.
    pub name: String,
    pub kind: CredentialKind,
    /// A line for `authorized_keys`.
    pub public_key: Option<String>,
    pub fingerprint: Option<String>,
    pub created_at: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CredentialUse {
    #[serde(flatten)]
    pub credential: Credential,
    pub clusters: Vec<String>,
    pub profiles: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "source", rename_all = "kebab-case")]
pub enum NewCredential {
    /// A new Ed25519 key.
    Generate,
    KeyText {
        text: Secret,
        passphrase: Option<Secret>,
    },
    KeyFile {
        path: String,
        passphrase: Option<Secret>,
    },
    Password {
        password: Secret,
    },
}

/// Where secrets are kept, and whether they can be read now.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum SecretsState {
    Keyring,
    VaultOpen,
    VaultClosed,
    /// No keyring answers and there is no vault yet.
    Unavailable {
        cause: String,
    },
}
