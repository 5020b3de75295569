//! An account's fields: reading them from files, and what they must look like.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_model::{Error, Result, Secret};
use url::Url;

use crate::{Fields, assignments::assignments, http::below};

pub const DEFAULT_NAMESPACE: &str = "default";
/// Each field's other names, in the server's files and its scripts', as [`plain`] leaves them. The first found wins.
const NAMES: [(&str, &[&str]); 6] = [
    ("server", &["url", "endpoint", "tumblebugserver", "tbselfendpoint"]),
    ("username", &["user", "tbapiusername", "tumblebugusername", "apiusername"]),
    ("password", &["tbapipassword", "tumblebugpassword", "apipassword"]),
    ("token", &["tbapitoken"]),
    ("namespace", &["nsid", "tbdefaultnamespace"]),
    ("holder", &["credentialholder", "tbdefaultcredentialholder"]),
];
const FORMS: &str = "Use the server's setup.env or .env, or JSON or YAML with the keys server, username, password \
                     (or token), namespace and holder.";

pub fn read(text: &str) -> Result<Fields> {
    let settings = match from_shell(text)? {
        Some(settings) => settings,
        None => from_yaml(text)?,
    };
    let settings: BTreeMap<_, _> = settings.iter().map(|(name, value)| (plain(name), value)).collect();
    let value = |name: &&str| settings.get(*name).filter(|value| !value.trim().is_empty());
    let found =
        NAMES.iter().filter_map(|(key, others)| Some((*key, [key].into_iter().chain(*others).find_map(value)?)));
    let mut found: BTreeMap<_, _> = found.collect();
    // The server's files have a password whichever way it checks callers.
    if found.contains_key("token") {
        found.retain(|key, _| !["username", "password"].contains(key));
    }
    Ok(found.into_iter().fold(Fields::default(), |fields, (key, value)| fields.with(key, value)))
}

fn from_shell(text: &str) -> Result<Option<BTreeMap<String, String>>> {
    let (readable, all) = (assignments(text), assignments(&text.replace(['$', '`'], "_").replace("_env:", "$env:")));
    if let Some(name) = all.keys().find(|name| is_known(name) && !readable.contains_key(*name)) {
        let error = Error::bad_input("Only a shell could work out its value.").about(name);
        return Err(error.remedy("Write the value itself, in single quotes."));
    }
    Ok(readable.keys().any(|name| is_known(name)).then_some(readable))
}

fn from_yaml(text: &str) -> Result<BTreeMap<String, String>> {
    let no_login = || Error::bad_input("It holds no login for CB-Tumblebug.").remedy(FORMS);
    let settings: BTreeMap<String, Option<String>> = crate::accounts::parse_yaml(text, |_| no_login())?;
    if !settings.keys().any(|name| is_known(name)) {
        return Err(no_login());
    }
    match settings.keys().find(|name| !is_known(name)) {
        // `password:x`, with no space, would be a key too.
        Some(name) if name.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter)) => {
            Err(Error::bad_input(format!("`{name}` is no field of an account.")).remedy(FORMS))
        }
        Some(_) => Err(Error::bad_input("One of its keys is no field of an account.").remedy(FORMS)),
        None => Ok(settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()),
    }
}

fn plain(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

fn is_known(name: &str) -> bool {
    let name = plain(name);
    NAMES.iter().any(|(key, others)| *key == name || others.contains(&&*name))
}

/// The value of the `Authorization` header.
pub fn authorization(fields: &Fields) -> Result<Secret> {
    let remedy = "Give a user name and a password, or a bearer token.";
    match (fields.get("token"), fields.get("username"), fields.verbatim("password")) {
        (Some(token), None, None) => Ok(Secret::new(format!("Bearer {}", token.trim_start_matches("Bearer ").trim()))),
        (Some(_), ..) => Err(Error::bad_input("It has both a token and a user's login.").remedy(remedy)),
        (None, Some(user), Some(password)) => {
            Ok(Secret::new(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))))
        }
        (None, user, _) => {
            let empty = if user.is_none() { "username" } else { "password" };
            Err(Error::bad_input("It is empty.").about(empty).remedy(remedy))
        }
    }
}

/// Ends in `/tumblebug`, also if that was left out or the address is of a page below it.
pub fn base(fields: &Fields, endpoint: Option<&Url>) -> Result<Url> {
    let mut url = match (endpoint, fields.get("server")) {
        (Some(endpoint), _) => endpoint.clone(),
        (None, Some(server)) => {
            // Its own settings have no scheme, and it speaks no TLS.
            let scheme = if server.contains("://") { "" } else { "http://" };
            crate::endpoint(&format!("{scheme}{server}")).map_err(|error| error.about("server"))?
        }
        (None, None) => {
            let remedy = "Give the server's address, here or as the account's endpoint.";
            return Err(Error::bad_input("It is empty.").about("server").remedy(remedy));
        }
    };
    let prefix: Vec<_> = url.path().split('/').take_while(|segment| *segment != "tumblebug").collect();
    url.set_path(&prefix.join("/"));
    url.set_fragment(None);
    Ok(below(&url, ["tumblebug"]))
}

pub fn namespace(fields: &Fields) -> Result<String> {
    let name = fields.get("namespace").unwrap_or(DEFAULT_NAMESPACE);
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.ends_with(|last: char| last.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-+".contains(letter));
    is_name.then(|| name.to_owned()).ok_or_else(|| {
        let remedy = "A namespace begins with a letter, and has letters, digits and inner hyphens.";
        Error::bad_input("CB-Tumblebug can have no namespace of this name.").about("namespace").remedy(remedy)
    })
}

pub fn holder(fields: &Fields) -> Result<Option<String>> {
    match fields.get("holder") {
        Some(name) if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') => {
            let error = Error::bad_input("CB-Tumblebug can have no credential holder of this name.").about("holder");
            Err(error.remedy("A holder's name has letters, digits and underscores."))
        }
        name => Ok(name.map(str::to_lowercase)),
    }
}
