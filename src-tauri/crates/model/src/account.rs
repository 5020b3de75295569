//! Cloud accounts. Credentials come in through these types, and never go out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, MarkedResource, Millis, Result, Secret};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    /// Names the secret, and is what ledgers refer to.
    pub id: String,
    /// What profiles refer to.
    pub name: String,
    pub provider: String,
    /// Stands in for all of the provider's services.
    pub endpoint: Option<String>,
    /// Whose it was at the last check.
    pub owner: Option<Owner>,
    pub created_at: Millis,
    /// When its credentials were last replaced.
    pub updated_at: Millis,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Owner {
    /// The account, project or subscription that holds the resources, if the provider tells.
    pub id: Option<String>,
    /// Who is signed in, and where, for a person to read.
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccountCheck {
    pub owner: Owner,
    /// Rights and services that Slipway needs, and was refused.
    pub missing: Vec<Error>,
    /// What the provider gives no way to try without making something.
    pub untried: Vec<String>,
}

/// All that a form for a provider's accounts needs.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ProviderInfo {
    pub id: &'static str,
    pub title: &'static str,
    /// The files that it imports, in words.
    pub files: &'static str,
    /// Pools can be made in its accounts. Otherwise they serve only a managed backend.
    pub machines: bool,
    pub fields: Vec<Field>,
}

impl ProviderInfo {
    pub fn field(&self, key: &str) -> Result<&Field> {
        self.fields.iter().find(|field| field.key == key).ok_or_else(|| {
            let keys: Vec<_> = self.fields.iter().map(|field| field.key).collect();
            Error::bad_input(format!("An account of {} has no field named `{key}`.", self.title))
                .remedy(format!("Use one of {}.", keys.join(", ")))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub secret: bool,
    pub required: bool,
    /// It has several lines, as a key or a certificate has.
    pub long: bool,
}

impl Field {
    pub fn new(key: &'static str, label: &'static str, help: &'static str) -> Self {
        Self { key, label, help, secret: false, required: true, long: false }
    }

    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    pub fn long(self) -> Self {
        Self { long: true, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccountUse {
    #[serde(flatten)]
    pub account: Account,
    /// Those that have a pool in it, or still have resources there.
    pub clusters: Vec<String>,
    pub profiles: Vec<String>,
}

/// Credentials as a provider or its tools wrote them.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum AccountFile {
    File { path: String },
    Text { text: Secret },
}

/// One account of a file, without its values.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccountEntry {
    pub name: String,
    /// Why it cannot be used.
    pub problem: Option<Error>,
    /// A command that using it runs on this computer. Show it, and pass it back as `approved`.
    pub runs: Option<String>,
    /// The keys of the fields that it needs and the file leaves out.
    pub missing: Vec<String>,
}

/// A problem with one field has that field's key as its subject, and one with the endpoint has `endpoint`.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct NewAccount {
    pub file: Option<AccountFile>,
    /// Which of the file's. Null: the one named like the account, the only one, or `default`.
    pub entry: Option<String>,
    /// By key. Those that are not blank take the place of the file's.
    pub fields: BTreeMap<String, Secret>,
    /// When credentials are replaced, null keeps the account's endpoint and an empty one removes it.
    pub endpoint: Option<String>,
    /// The entry's command, as the user saw and approved it.
    pub approved: Option<String>,
}

/// What Slipway made in an account for clusters that this computer does not know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct AccountSearch {
    pub resources: Vec<MarkedResource>,
    /// The regions that were searched in full.
    pub searched: Vec<String>,
    /// One for each region that was not, with the region as its subject.
    pub failed: Vec<Error>,
}
