//! How Hetzner's API is spoken: pages, actions, and its codes for errors.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result, Secret};
use url::Url;

use crate::{
    Kind, Progress,
    http::{Api, Dialect, Fault, Rate, Refusal, Repeat, Reply, below, pages, poll, service, set_secret_header},
};

pub const NAME: &str = "Hetzner";
/// A project has 3,600 requests, and gets one back each second. Its other programs need some too.
const RATE: Rate = Rate { every: Duration::from_secs(1), burst: 1800 };

pub struct Project {
    pub api: Api<Bearer>,
}

pub struct Bearer {
    pub token: Secret,
    pub base: Url,
}

#[derive(Deserialize)]
struct Action {
    id: u64,
    status: String,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    code: String,
    message: String,
    #[serde(default)]
    details: Value,
}

/// A [`Kind::id`] is the API's word for one such thing, and with an "s" for their collection.
impl Project {
    pub fn new(token: &str, endpoint: Option<&Url>) -> Result<Self> {
        let base = service("https://api.hetzner.cloud/v1", endpoint)?;
        Ok(Self { api: Api::new(Bearer { token: Secret::new(token), base }, RATE)? })
    }

    pub fn url(&self, kind: Kind, rest: &[&str]) -> Url {
        below(&below(&self.api.dialect.base, [&*format!("{}s", kind.id)]), rest.iter().copied())
    }

    pub async fn all<T: DeserializeOwned>(&self, kind: Kind, query: &[(&str, &str)]) -> Result<Vec<T>> {
        self.paged(&format!("list {}s", kind.noun), &self.url(kind, &[]), &format!("{}s", kind.id), query).await
    }

    async fn paged<T: DeserializeOwned>(
        &self,
        doing: &str,
        url: &Url,
        key: &str,
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        pages(|page: Option<u64>| async move {
            let mut url = url.clone();
            let page = page.unwrap_or(1).to_string();
            url.query_pairs_mut().extend_pairs(query).extend_pairs([("per_page", "50"), ("page", &page)]);
            let answer: Value = self.api.get(doing, url).await?;
            Ok((field(&answer, key)?, answer["meta"]["pagination"]["next_page"].as_u64()))
        })
        .await
    }

    pub async fn one<T: DeserializeOwned>(&self, kind: Kind, id: &str) -> Result<T> {
        field(&self.api.get(&format!("read the {} {id}", kind.noun), self.url(kind, &[id])).await?, kind.id)
    }

    pub async fn post(&self, doing: &str, url: Url, body: &Value) -> Result<Value> {
        self.api.send(doing, self.api.request(Method::POST, url).json(body), Repeat::Never).await?.json()
    }

    /// Asks for an action, and waits for it. `doing` completes "Hetzner refused to …".
    pub async fn act(
        &self,
        doing: &str,
        (kind, id, action): (Kind, &str, &str),
        body: Option<Value>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let mut request = self.api.request(Method::POST, self.url(kind, &[id, "actions", action]));
        if let Some(body) = body {
            request = request.json(&body);
        }
        let answer = self.api.send(doing, request, Repeat::Never).await?.json()?;
        self.wait(doing, actions_in(&answer), progress).await
    }

    pub async fn wait(&self, doing: &str, actions: Vec<u64>, progress: Progress<'_>) -> Result<()> {
        for id in actions {
            let url = &below(&self.api.dialect.base, ["actions", &id.to_string()]);
            poll(&format!("{NAME} to {doing}"), progress, || async move {
                let action: Action = field(&self.api.get(doing, url.clone()).await?, "action")?;
                match (&*action.status, action.error) {
                    ("running", _) => Ok(None),
                    ("success", _) => Ok(Some(())),
                    (_, Some(failure)) => Err(failure.refusal(Fault::Server).error(NAME, doing)),
                    (status, None) => Err(Refusal::new(Fault::Server, status).error(NAME, doing)),
                }
            })
            .await?;
        }
        Ok(())
    }

    /// The actions that keep it locked, whoever began them.
    pub async fn running(&self, kind: Kind, id: &str) -> Result<Vec<u64>> {
        let (doing, url) = (format!("read the actions of the {} {id}", kind.noun), self.url(kind, &[id, "actions"]));
        let actions: Vec<Action> = self.paged(&doing, &url, "actions", &[("status", "running")]).await?;
        Ok(actions.iter().map(|action| action.id).collect())
    }
}

pub fn actions_in(answer: &Value) -> Vec<u64> {
    let lists = ["actions", "next_actions"].into_iter().filter_map(|key| answer[key].as_array()).flatten();
    [&answer["action"]].into_iter().chain(lists).filter_map(|action| action["id"].as_u64()).collect()
}

pub fn field<T: DeserializeOwned>(answer: &Value, key: &str) -> Result<T> {
    T::deserialize(&answer[key]).map_err(|_| {
        Error::new(ErrorCode::Cloud, format!("The answer is not one of {NAME}'s: its `{key}` is not as expected."))
            .remedy("Check the account's endpoint.")
    })
}

pub fn number(id: &str) -> Result<u64> {
    id.parse().map_err(|_| Error::bad_input(format!("`{id}` is not an id of {NAME}'s, which are numbers.")))
}

#[async_trait]
impl Dialect for Bearer {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        set_secret_header(request, "authorization", &format!("Bearer {}", self.token.expose()))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        match reply.json().and_then(|answer| field::<Failure>(&answer, "error")) {
            Ok(failure) => failure.refusal(Fault::of_status(reply.status)),
            // A proxy's "not found" must not pass for a resource that is gone.
            Err(_) if Fault::of_status(reply.status) == Fault::NotFound => {
                Refusal::new(Fault::Invalid, format!("HTTP {} from something that is not its API", reply.status))
            }
            Err(_) => Refusal::of_status(reply.status),
        }
    }
}

impl Failure {
    fn refusal(self, otherwise: Fault) -> Refusal {
        let fault = match &*self.code {
            "unauthorized" => Fault::Credentials,
            "forbidden" | "token_readonly" | "resource_locked" | "protected" => Fault::Permission,
            "rate_limit_exceeded" => Fault::Throttled,
            "conflict" | "locked" | "maintenance" => Fault::Busy,
            "resource_limit_exceeded" => Fault::Quota,
            "resource_unavailable" | "placement_error" => Fault::Capacity,
            "uniqueness_error" => Fault::Taken,
            "resource_in_use" => Fault::InUse,
            "not_found" => Fault::NotFound,
            "invalid_input" | "deprecated_api_endpoint" | "no_subnet_available" => Fault::Invalid,
            "service_error" | "server_error" | "bad_gateway" | "timeout" => Fault::Server,
            _ => otherwise,
        };
        let details = ["fields", "limits"].into_iter().filter_map(|key| self.details[key].as_array()).flatten();
        let details = details
            .flat_map(|each| [&each["name"]].into_iter().chain(each["messages"].as_array().into_iter().flatten()));
        let notes: Vec<_> = [&*self.code].into_iter().chain(details.filter_map(Value::as_str)).collect();
        Refusal::new(fault, format!("{} ({})", self.message, notes.join(", ")))
    }
}
