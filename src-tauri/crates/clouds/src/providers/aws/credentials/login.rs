//! An account's fields, checked: one source of keys, and the roles to assume with them.

use slipway_model::{Error, Result};
use url::Url;

use super::{
    super::api::{Client, Partition},
    Credentials, Keys, Origin, keys,
    process::Process,
    sign_on::{Portal, SignOn},
};
use crate::Fields;

pub struct Login {
    /// Where calls that concern no region go.
    pub home: String,
    start: Start,
    roles: Vec<Role>,
}

enum Start {
    Keys(Keys),
    Process(Process),
    SignOn(SignOn),
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
    pub session_name: Option<String>,
}

impl Login {
    pub fn of(fields: &Fields) -> Result<Self> {
        let has = |key| fields.get(key).is_some();
        let start =
            match (has("access_key_id") || has("secret_access_key"), has("credential_process"), has("sso_cache")) {
                (_, false, false) => Start::Keys(fixed_keys(fields)?),
                (false, true, false) => Start::Process(Process::new(fields.require("credential_process")?)?),
                (false, false, true) => Start::SignOn(SignOn::of(fields)?),
                _ => {
                    let error = Error::bad_input("It has more than one of a key, a program and single sign-on.");
                    return Err(error.remedy("Keep one of them."));
                }
            };
        let roles = roles(fields)?;
        let home = match (fields.get("region"), roles.first(), fields.get("sso_region")) {
            (Some(region), ..) => region.to_lowercase(),
            (None, Some(role), _) => Partition::of_arn(&role.arn).home.into(),
            (None, None, portal) => Partition::of(portal.unwrap_or("us-east-1"))?.home.into(),
        };
        Partition::of(&home).map_err(|error| error.about("region"))?;
        Ok(Self { home, start, roles })
    }

    pub fn credentials(self, endpoint: Option<&Url>) -> Result<Credentials> {
        let mut origin = match self.start {
            Start::Keys(keys) => Origin::Fixed(keys),
            Start::Process(process) => Origin::Process(process),
            Start::SignOn(sign_on) => Origin::SignOn(Box::new(Portal::new(sign_on, endpoint)?)),
        };
        for role in self.roles {
            let assumed_by = Box::new(Client::new(Credentials::from(origin), endpoint)?);
            origin = Origin::Role { role, assumed_by, region: self.home.clone() };
        }
        Ok(Credentials::from(origin))
    }
}

fn fixed_keys(fields: &Fields) -> Result<Keys> {
    let part = |key| {
        let value = fields.require(key)?;
        // Such as a placeholder, a shell's variable, or the "#NAME?" that a spreadsheet makes of a leading plus.
        if value.chars().all(|letter| letter.is_ascii_alphanumeric() || "/+=-_.".contains(letter)) {
            return Ok(value);
        }
        let error = Error::bad_input("It holds a blank or another character that AWS's keys never have.");
        Err(error.about(key).remedy("Copy it again, from the file as AWS wrote it."))
    };
    Error::all(["access_key_id", "secret_access_key"].into_iter().filter_map(|key| part(key).err()))?;
    let (id, token) = (part("access_key_id")?, fields.get("session_token").map(|_| part("session_token")).transpose()?);
    if id.starts_with("ASIA") && token.is_none() {
        let error = Error::bad_input("The key is a temporary one, and its session token is missing.");
        return Err(error.about("session_token").remedy("Give the token that came with the key."));
    }
    Ok(keys(id, part("secret_access_key")?, token))
}

/// `source_roles` has those that lead to `role_arn`, as JSON.
fn roles(fields: &Fields) -> Result<Vec<Role>> {
    let mut roles: Vec<Role> = serde_json::from_str(fields.get("source_roles").unwrap_or("[]"))
        .map_err(|_| Error::bad_input("It is not a list of roles.").about("source_roles"))?;
    let optional = |key| fields.get(key).map(String::from);
    match (optional("role_arn"), optional("external_id")) {
        (Some(arn), external_id) => roles.push(Role { arn, external_id, session_name: optional("role_session_name") }),
        (None, None) => {}
        (None, Some(_)) => {
            let error = Error::bad_input("It is of no use without a role.").about("external_id");
            return Err(error.remedy("Give the role's ARN too, or leave this empty."));
        }
    }
    if roles.iter().any(|role| !(role.arn.starts_with("arn:") && role.arn.contains(":role/"))) {
        let error = Error::bad_input("It is not a role's ARN.").about("role_arn");
        return Err(error.remedy("Write one such as arn:aws:iam::123456789012:role/slipway."));
    }
    Ok(roles)
}
