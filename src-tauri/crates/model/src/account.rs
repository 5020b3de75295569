//! Cloud accounts. Their credentials are never in these types.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Millis};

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
    pub fields: Vec<Field>,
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
