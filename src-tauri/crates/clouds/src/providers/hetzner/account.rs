//! A project's API token: where it is found, and what it may do.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::de::IgnoredAny;
use slipway_model::{AccountCheck, Error, ErrorCode, Field, Owner, ProviderInfo, Result};
use url::Url;

use super::{api::Project, parts::SERVER};
use crate::{
    Cloud, Entry, Fields, Provider, Source,
    assignments::{assignments, bare_token},
};

const VARIABLES: [&str; 4] = ["HCLOUD_TOKEN", "TF_VAR_HCLOUD_TOKEN", "HCLOUD_API_TOKEN", "HETZNER_TOKEN"];
const WHERE_FROM: &str = "Make one with Read & Write in the Hetzner Console, under the project's Security, API tokens.";

pub struct Hetzner;

impl Provider for Hetzner {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "hetzner",
            title: "Hetzner Cloud",
            files: "A token alone, a file that sets HCLOUD_TOKEN, or hcloud's cli.toml",
            machines: true,
            fields: vec![Field::new("token", "API token", WHERE_FROM).secret()],
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        [".config/hcloud/cli.toml", "AppData/Roaming/hcloud/cli.toml"].map(|path| home.join(path)).into()
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        let contexts = contexts(source.text());
        if !contexts.is_empty() {
            return Ok(contexts);
        }
        let variables = assignments(source.text());
        let assigned = VARIABLES.iter().filter_map(|name| variables.get(*name)).find(|token| !token.trim().is_empty());
        let token = assigned.map(String::as_str).or_else(|| bare_token(source.text())).ok_or_else(|| {
            Error::bad_input("It holds no Hetzner token.")
                .remedy("Give the token alone, a line HCLOUD_TOKEN=… with the token written out, or hcloud's cli.toml.")
        })?;
        Ok(vec![Entry::new("default", fields(token))])
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(Project::new(token(fields)?, endpoint)?))
    }
}

/// The `[[contexts]]` of a cli.toml, with the active one first. Its values are quoted as a shell's are.
fn contexts(text: &str) -> Vec<Entry> {
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).collect();
    let (mut entries, mut active) = (Vec::new(), None);
    for table in lines.chunk_by(|_, next| !next.starts_with('[')) {
        let mut values = assignments(&table.join("\n"));
        active = active.or(values.remove("ACTIVE_CONTEXT"));
        if table[0].replace([' ', '\t'], "").to_lowercase().starts_with("[[contexts]]") {
            let name = values.remove("NAME").unwrap_or_else(|| format!("context {}", entries.len() + 1));
            entries.push(Entry::new(name, fields(&values.remove("TOKEN").unwrap_or_default())));
        }
    }
    entries.sort_by_key(|entry| Some(&entry.name) != active.as_ref());
    entries
}

fn fields(text: &str) -> Result<Fields> {
    token(&Fields::default().with("token", text)).map(|token| Fields::default().with("token", token))
}

fn token(fields: &Fields) -> Result<&str> {
    let cause = match bare_token(fields.require("token")?) {
        Some(token) if token.starts_with("dop_v1_") => "It is a token of DigitalOcean's.",
        Some(token) => return Ok(token),
        None => "It has blanks or other characters that no token has.",
    };
    Err(Error::bad_input(cause).about("token").remedy(WHERE_FROM))
}

/// A token has one project, and all rights to read it. The API names neither the project nor its owner.
pub async fn check(project: &Project) -> Result<AccountCheck> {
    let (title, missing) = match project.all::<IgnoredAny>(SERVER, &[]).await {
        Ok(servers) if servers.len() == 1 => ("A Hetzner project with 1 server".into(), vec![]),
        Ok(servers) => (format!("A Hetzner project with {} servers", servers.len()), vec![]),
        Err(error) if error.code == ErrorCode::Forbidden => ("A Hetzner project".into(), vec![error]),
        Err(error) => return Err(error),
    };
    let untried = ["Whether the token may write as well as read", "The project's limits on servers and cores"];
    Ok(AccountCheck { owner: Owner { id: None, title }, missing, untried: untried.map(Into::into).into() })
}
