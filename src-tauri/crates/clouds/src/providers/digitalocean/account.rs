//! A personal access token: where it is found, and what it may do.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::future::join_all;
use serde::{Deserialize, de::IgnoredAny};
use slipway_model::{AccountCheck, Error, ErrorCode, Field, Owner, ProviderInfo, Result};
use url::Url;

use super::api::{Team, field};
use crate::{
    Cloud, Entry, Fields, Provider, Source,
    assignments::{assignments, bare_token},
};

const VARIABLES: [&str; 7] = [
    "DIGITALOCEAN_TOKEN",
    "DIGITALOCEAN_ACCESS_TOKEN",
    "DO_ACCESS_TOKEN",
    "DO_API_TOKEN",
    "DO_TOKEN",
    "TF_VAR_DO_TOKEN",
    "DO_PAT",
];
const WHERE_FROM: &str = "Make one in DigitalOcean's control panel, under API, Tokens.";
/// Each list that Slipway reads, with its scope.
const LISTS: [(&[&str], &str); 9] = [
    (&["regions"], "regions:read"),
    (&["sizes"], "sizes:read"),
    (&["images"], "image:read"),
    (&["tags"], "tag:read"),
    (&["account", "keys"], "ssh_key:read"),
    (&["vpcs"], "vpc:read"),
    (&["firewalls"], "firewall:read"),
    (&["droplets"], "droplet:read"),
    (&["load_balancers"], "load_balancer:read"),
];

pub struct DigitalOcean;

/// Of doctl's config.yaml.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Doctl {
    access_token: Option<String>,
    auth_contexts: Option<BTreeMap<String, Option<String>>>,
    context: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    uuid: String,
    email: String,
    status: String,
    #[serde(default)]
    status_message: String,
    team: Option<Membership>,
}

#[derive(Deserialize)]
struct Membership {
    uuid: Option<String>,
    name: Option<String>,
}

impl Provider for DigitalOcean {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "digitalocean",
            title: "DigitalOcean",
            files: "A token alone, a file that sets DIGITALOCEAN_TOKEN, or doctl's config.yaml",
            machines: true,
            fields: vec![Field::new("token", "Personal access token", WHERE_FROM).secret()],
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        let folders = [".config", "Library/Application Support", "AppData/Roaming"];
        folders.map(|folder| home.join(folder).join("doctl/config.yaml")).into()
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        let text = source.text();
        if text.lines().any(|line| line.starts_with("access-token:") || line.starts_with("auth-contexts:")) {
            return contexts(text);
        }
        let variables = assignments(text);
        let assigned = VARIABLES.iter().filter_map(|name| variables.get(*name)).find(|token| !token.trim().is_empty());
        let token = assigned.map(String::as_str).or_else(|| bare_token(text)).ok_or_else(no_token)?;
        Ok(vec![Entry::new("default", fields(token))])
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(Team::new(token(fields)?, endpoint)?))
    }
}

/// With the active one first.
fn contexts(text: &str) -> Result<Vec<Entry>> {
    let doctl: Doctl = crate::accounts::parse_yaml(text, |place| {
        Error::bad_input(format!("It looks like doctl's config.yaml, but cannot be read{place}."))
            .remedy("Mend it, or give the token alone.")
    })?;
    let mut tokens = doctl.auth_contexts.unwrap_or_default();
    // doctl keeps the default context's token apart, and ignores an entry of that name.
    tokens.remove("default");
    let default = doctl.access_token.filter(|token| !token.trim().is_empty());
    let all = default.map(|token| ("default".into(), Some(token))).into_iter().chain(tokens);
    let mut entries: Vec<_> = all.map(|(name, token)| Entry::new(name, fields(&token.unwrap_or_default()))).collect();
    entries.sort_by_key(|entry| !doctl.context.as_ref().is_some_and(|active| active.eq_ignore_ascii_case(&entry.name)));
    if entries.is_empty() { Err(no_token()) } else { Ok(entries) }
}

fn no_token() -> Error {
    Error::bad_input("It holds no DigitalOcean token.")
        .remedy("Give the token alone, a line DIGITALOCEAN_TOKEN=… with the token written out, or doctl's config.yaml.")
}

fn fields(text: &str) -> Result<Fields> {
    token(&Fields::default().with("token", text)).map(|token| Fields::default().with("token", token))
}

fn token(fields: &Fields) -> Result<&str> {
    let cause = match bare_token(fields.require("token")?) {
        Some(token) if token.starts_with("dor_v1_") => "It is a refresh token, which the API does not take.",
        Some(token) => return Ok(token),
        None => "It has blanks or other characters that no token has.",
    };
    Err(Error::bad_input(cause).about("token").remedy(WHERE_FROM))
}

pub async fn check(team: &Team) -> Result<AccountCheck> {
    let mut missing = Vec::new();
    let answer = team.api.get("say whose token it is", team.url(&["account"])).await;
    let owner = match granted(answer, "account:read", &mut missing)? {
        Some(answer) => field::<Account>(&answer, "account")?.owner(&mut missing),
        None => Owner { id: None, title: "A DigitalOcean team that the token may not name".into() },
    };
    let tries = LISTS.map(|(path, scope)| async move {
        let mut url = team.url(path);
        url.set_query(Some("per_page=1"));
        (team.api.get::<IgnoredAny>(&format!("list {}", path.join(" ").replace('_', " ")), url).await, scope)
    });
    for (answer, scope) in join_all(tries).await {
        granted(answer, scope, &mut missing)?;
    }
    let untried = ["The scopes to create, update and delete", "The team's limits on Droplets and sizes"];
    Ok(AccountCheck { owner, missing, untried: untried.map(Into::into).into() })
}

fn granted<T>(answer: Result<T>, scope: &str, missing: &mut Vec<Error>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.code == ErrorCode::Forbidden => {
            missing.push(error.about(scope).remedy("Make a token that has this scope too."));
            Ok(None)
        }
        other => other.map(Some),
    }
}

impl Account {
    fn owner(self, missing: &mut Vec<Error>) -> Owner {
        if self.status == "locked" {
            let cause = format!("The account is locked. {}", self.status_message);
            missing.push(Error::new(ErrorCode::Forbidden, cause.trim()).remedy("Ask DigitalOcean's support."));
        }
        let (id, name) = self.team.map_or((None, None), |team| (team.uuid, team.name));
        let title = name.map_or(self.email.clone(), |name| format!("{} in the team {name}", self.email));
        Owner { id: id.or(Some(self.uuid)), title }
    }
}
