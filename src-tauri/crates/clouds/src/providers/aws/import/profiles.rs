//! `~/.aws/credentials` and `~/.aws/config`, which only make sense together.

use std::path::Path;

use slipway_model::{Error, ErrorCode, Result};

use super::{
    super::credentials::{Role, cache_file},
    fields_of,
    ini::{Sections, Settings},
};
use crate::{Entry, Fields, Source};

const MOST_ROLES: usize = 16;
const EXPORT: &str = "Add a profile with `credential_process = aws configure export-credentials --profile NAME`, \
                      sign in with the AWS CLI, and import that one.";

/// Empty if the text has no profiles.
pub fn entries(source: &Source) -> Result<Vec<Entry>> {
    let sibling = |name| match &source.path {
        Some(path) if path.with_file_name(name).is_file() => source.beside(name).map(Some),
        _ => Ok(None),
    };
    let (config, credentials) = match source.path.as_deref().and_then(|path| path.file_name()?.to_str()) {
        Some("credentials") => (sibling("config")?, None),
        Some("config") => (None, sibling("credentials")?),
        _ => (None, None),
    };
    let mut sections = Sections::default();
    for file in [config.as_ref(), Some(source), credentials.as_ref()].into_iter().flatten() {
        sections.read(file.text());
    }
    let profiles = Profiles { sections: &sections, home: source.home.as_deref() };
    let mut entries: Vec<_> = sections.profiles().map(|name| profiles.entry(name)).collect();
    entries.sort_by_key(|entry| entry.name != "default");
    Ok(entries)
}

struct Profiles<'a> {
    sections: &'a Sections,
    home: Option<&'a Path>,
}

impl Profiles<'_> {
    fn entry(&self, name: &str) -> Entry {
        let fields = self.fields(name);
        let runs = fields.as_ref().ok().and_then(|fields| fields.get("credential_process")).map(String::from);
        Entry { name: name.into(), fields, runs }
    }

    fn settings(&self, name: &str) -> Result<&Settings> {
        self.sections.get("profile", name).ok_or_else(|| {
            Error::bad_input(format!("Its `source_profile`, `{name}`, does not exist."))
                .remedy("Correct the name, or pick ~/.aws/config itself, so that the credentials beside it are read.")
        })
    }

    /// Follows `source_profile` back to a profile with credentials of its own.
    fn fields(&self, picked: &str) -> Result<Fields> {
        let (mut name, mut visited, mut roles) = (picked, Vec::new(), Vec::new());
        loop {
            let settings = self.settings(name)?;
            // A source's own keys come before its role. That is how a profile can be its own source.
            let ends_chain = !roles.is_empty() && has_keys(settings);
            let Some(arn) = settings.get("role_arn").filter(|_| !ends_chain) else { break };
            if visited.contains(&name) {
                let error = Error::bad_input(format!("`source_profile` leads back to `{name}`, which has no keys."));
                return Err(error.remedy("Name a profile with keys, single sign-on or a `credential_process`."));
            }
            if visited.len() == MOST_ROLES {
                let error = Error::bad_input(format!("`source_profile` leads through more than {MOST_ROLES} roles."));
                return Err(error.remedy("Name a profile that is nearer to the keys."));
            }
            visited.push(name);
            let optional = |key: &str| settings.get(key).cloned();
            let (external_id, session_name) = (optional("external_id"), optional("role_session_name"));
            roles.insert(0, Role { arn: arn.clone(), external_id, session_name });
            name = source_of_role(name, settings)?;
        }
        let mut fields = self.own_credentials(name)?;
        if let Some(Role { arn, external_id, session_name }) = roles.pop() {
            fields = fields.with("role_arn", arn);
            fields = external_id.iter().fold(fields, |fields, id| fields.with("external_id", id));
            fields = session_name.iter().fold(fields, |fields, name| fields.with("role_session_name", name));
        }
        if !roles.is_empty() {
            fields = fields.with("source_roles", serde_json::to_string(&roles).map_err(Error::internal)?);
        }
        let region = [picked, name].into_iter().find_map(|name| self.settings(name).ok()?.get("region"));
        Ok(region.iter().fold(fields, |fields, region| fields.with("region", region)))
    }

    fn own_credentials(&self, name: &str) -> Result<Fields> {
        let settings = self.settings(name)?;
        let get = |key: &str| settings.get(key).map(String::as_str);
        if get("sso_account_id").or(get("sso_role_name")).is_some() {
            self.sign_on(name, settings)
        } else if has_keys(settings) {
            Ok(fields_of([
                ("access_key_id", get("aws_access_key_id")),
                ("secret_access_key", get("aws_secret_access_key")),
                ("session_token", get("aws_session_token").or(get("aws_security_token"))),
            ]))
        } else if let Some(command) = get("credential_process") {
            Ok(Fields::default().with("credential_process", command))
        } else if get("sso_session").or(get("sso_start_url")).is_some() {
            self.sign_on(name, settings)
        } else if get("login_session").is_some() {
            Err(unsupported(name, "takes its keys from `aws login`"))
        } else {
            let (lacks, remedy) = match get("source_profile") {
                Some(_) => ("a `source_profile`, but no `role_arn` and no keys", "Add the `role_arn`, or keys."),
                None => ("no keys, role, single sign-on or `credential_process`", "Run `aws configure` for it."),
            };
            Err(Error::bad_input(format!("The profile `{name}` has {lacks}.")).remedy(remedy))
        }
    }

    /// Whether the user is signed in shows when the account is used: a login comes and goes.
    fn sign_on(&self, name: &str, settings: &Settings) -> Result<Fields> {
        let lacks = |what: String| {
            Error::bad_input(format!("The profile `{name}` uses single sign-on, and has no {what}."))
                .remedy("Run `aws configure sso` for it.")
        };
        let session_name = settings.get("sso_session");
        let section = |name: &String| {
            self.sections.get("sso-session", name).ok_or_else(|| lacks(format!("section `[sso-session {name}]`")))
        };
        let session = session_name.map(section).transpose()?.unwrap_or(settings);
        let need = |key: &str| session.get(key).or(settings.get(key)).ok_or_else(|| lacks(format!("`{key}`")));
        let home = self.home.ok_or_else(|| Error::bad_input("There is no home folder to look for the login in."))?;
        let cache = cache_file(home, session_name.map_or_else(|| need("sso_start_url"), Ok)?);
        let fields = Fields::default().with("sso_cache", cache.to_string_lossy()).with("sso_profile", name);
        let keys = ["sso_region", "sso_account_id", "sso_role_name"];
        keys.into_iter().try_fold(fields, |fields, key| Ok(fields.with(key, need(key)?)))
    }
}

fn has_keys(settings: &Settings) -> bool {
    settings.contains_key("aws_access_key_id") || settings.contains_key("aws_secret_access_key")
}

fn source_of_role<'a>(name: &str, settings: &'a Settings) -> Result<&'a str> {
    if settings.contains_key("mfa_serial") {
        return Err(unsupported(name, "needs an MFA code for its role, which Slipway cannot ask for"));
    }
    if settings.contains_key("credential_source") || settings.contains_key("web_identity_token_file") {
        return Err(unsupported(name, "takes its keys from the machine that it runs on, as Slipway never does"));
    }
    settings.get("source_profile").map(String::as_str).ok_or_else(|| {
        Error::bad_input(format!("The profile `{name}` has a `role_arn`, but no `source_profile`."))
            .remedy("Name the profile whose keys may assume the role.")
    })
}

fn unsupported(name: &str, how: &str) -> Error {
    Error::new(ErrorCode::Unsupported, format!("The profile `{name}` {how}.")).remedy(EXPORT.replace("NAME", name))
}
