//! What can be asked of an installation.

use std::collections::BTreeMap;

use serde::Deserialize;
use slipway_model::Secret;
use ts_rs::TS;

use crate::InstallationSettings;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InstallationTask {
    /// Asked for again with the same settings, it finishes what is left.
    Create {
        settings: Box<InstallationSettings>,
        secrets: Box<InstallationSecrets>,
    },
    /// `settings` are the whole of them. It also undoes drift. A hibernating installation stays so.
    Update {
        settings: Box<InstallationSettings>,
        secrets: Box<InstallationSecrets>,
    },
    Hibernate,
    Wake,
    /// Replaces those that are given, restarts the pods, and removes licences that are no longer used.
    RefreshSecrets {
        secrets: Box<InstallationSecrets>,
    },
    /// Runs a program with its arguments in a copy of the server's pod. Its output goes to the step's log.
    Job {
        command: Vec<String>,
        minutes: u32,
    },
    /// Of the database, to the bucket in the settings.
    Backup,
    /// Replaces the database's contents. The installation must be hibernating.
    Restore {
        from: InstallationBackupSource,
    },
    Delete,
}

/// What is left out stays as the cluster has it.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct InstallationSecrets {
    pub licence: Option<SecretSource>,
    /// Such as `postgres://user:password@host:5432/database?sslmode=require`.
    pub database_url: Option<SecretSource>,
    /// The access key and the secret key, on two lines or with a colon between them.
    pub file_store_keys: Option<SecretSource>,
    /// The same, for the backups' bucket.
    pub backup_keys: Option<SecretSource>,
    /// By the variable's name.
    pub environment: BTreeMap<String, SecretSource>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "source", rename_all = "kebab-case")]
pub enum SecretSource {
    Text {
        text: Secret,
    },
    /// By its full path.
    File {
        path: String,
    },
    /// A saved password.
    Credential {
        name: String,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InstallationBackupSource {
    /// One that any installation lists, on any cluster.
    Listed { cluster: String, installation: String, id: String },
    /// An object in this installation's own bucket, such as one that a deleted installation left.
    Object { key: String },
}

impl InstallationTask {
    /// For whoever can turn files and saved credentials into text.
    pub fn secret_sources(&mut self) -> Vec<&mut SecretSource> {
        let (Self::Create { secrets, .. } | Self::Update { secrets, .. } | Self::RefreshSecrets { secrets }) = self
        else {
            return Vec::new();
        };
        let InstallationSecrets { licence, database_url, file_store_keys, backup_keys, environment } = &mut **secrets;
        let single = [licence, database_url, file_store_keys, backup_keys];
        single.into_iter().flatten().chain(environment.values_mut()).collect()
    }
}
