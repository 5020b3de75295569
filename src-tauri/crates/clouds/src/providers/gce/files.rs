//! Service accounts' key files, and gcloud's logins.
//!
//! A file's `token_uri` is never read, so no file can choose where its signed assertion is sent.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result};

use super::login::{Login, project_id};
use crate::{Entry, Fields};

const GET_A_KEY: &str = "Download a JSON key for a service account, or run `gcloud auth application-default login`.";

pub fn read(text: &str) -> Result<Entry> {
    let file = parse(text)?;
    let get = |key: &str| file[key].as_str().map(str::trim).filter(|value| !value.is_empty());
    let unsupported = |cause: &str| Err(Error::new(ErrorCode::Unsupported, cause).remedy(GET_A_KEY));
    if get("universe_domain").is_some_and(|domain| !domain.eq_ignore_ascii_case("googleapis.com")) {
        return unsupported("Its `universe_domain` is not googleapis.com, the only one that Slipway speaks to.");
    }
    let copy = |keys: &[&str]| {
        keys.iter().try_fold(Fields::default(), |fields, key| match get(key) {
            Some(value) => Ok(fields.with(key, value)),
            None => Err(Error::bad_input(format!("The file has no `{key}`.")).remedy(GET_A_KEY)),
        })
    };
    let (name, fields) = match get("type").map(str::to_lowercase).as_deref() {
        Some("service_account") => {
            let fields = copy(&["project_id", "client_email", "private_key"]);
            let key_id = get("private_key_id").unwrap_or_default();
            (get("client_email"), fields.map(|fields| fields.with("private_key_id", key_id)))
        }
        Some("authorized_user") => {
            let project = get("project_id").or(get("quota_project_id")).ok_or_else(|| {
                Error::bad_input("This gcloud login names no project: it has no `quota_project_id`.")
                    .remedy("Run `gcloud auth application-default set-quota-project PROJECT`, and import it again.")
            });
            let fields = copy(&["client_id", "client_secret", "refresh_token"]);
            (get("account"), fields.and_then(|fields| Ok(fields.with("project_id", project?))))
        }
        Some("external_account" | "external_account_authorized_user") => {
            return unsupported("It is for identity federation, which Slipway cannot sign in with.");
        }
        Some("impersonated_service_account") => {
            return unsupported("It impersonates a service account, which Slipway cannot do.");
        }
        None if file["installed"].is_object() || file["web"].is_object() => {
            return Err(Error::bad_input("It describes an OAuth client, and holds nobody's login.").remedy(GET_A_KEY));
        }
        _ => {
            let cause = "Its `type` is neither `service_account` nor `authorized_user`.";
            return Err(Error::bad_input(cause).remedy(GET_A_KEY));
        }
    };
    let usable = |fields: Fields| project_id(&fields).and(Login::of(&fields)).map(|_| fields);
    Ok(Entry::new(name.unwrap_or("default"), fields.and_then(usable)))
}

/// Terraform and the IAM API hand a key file out in base64.
fn parse(text: &str) -> Result<Value> {
    let text = text.trim_end();
    if text.is_empty() {
        return Err(Error::bad_input("It is empty.").remedy(GET_A_KEY));
    }
    let unwrapped = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
    serde_json::from_slice(unwrapped.as_deref().unwrap_or(text.as_bytes())).map_err(|error| {
        let cause = format!("It is not JSON: see line {}, column {}.", error.line(), error.column());
        Error::bad_input(cause).remedy(format!("{GET_A_KEY} P12 keys and bare PEM files cannot be imported."))
    })
}
