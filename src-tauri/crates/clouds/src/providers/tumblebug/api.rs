//! Calls to one server, in one namespace.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;
use slipway_model::{Result, Secret};
use url::Url;

use super::{NAME, account, faults};
use crate::{
    Fields,
    http::{Api, Dialect, Rate, Refusal, Repeat, Reply, below, set_secret_header},
};

/// The server takes 50 requests a second from one address.
const RATE: Rate = Rate { every: Duration::from_millis(25), burst: 20 };
/// The server gives CB-Spider 20 minutes for a machine.
const CLOUD_WORK: Duration = Duration::from_secs(25 * 60);

pub struct Server {
    api: Api<Login>,
    pub base: Url,
    pub namespace: String,
    pub user: Option<String>,
}

struct Login {
    authorization: Secret,
    holder: Option<String>,
}

#[async_trait]
impl Dialect for Login {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        set_secret_header(request, "authorization", self.authorization.expose())?;
        self.holder.iter().try_for_each(|holder| set_secret_header(request, "x-credential-holder", holder))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        faults::refusal(reply)
    }
}

impl Server {
    pub fn new(fields: &Fields, endpoint: Option<&Url>) -> Result<Self> {
        let login = Login { authorization: account::authorization(fields)?, holder: account::holder(fields)? };
        Ok(Self {
            base: account::base(fields, endpoint)?,
            namespace: account::namespace(fields)?,
            user: fields.get("username").map(Into::into),
            api: Api::new(login, RATE)?,
        })
    }

    pub fn holder(&self) -> Option<&str> {
        self.api.dialect.holder.as_deref()
    }

    pub fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = below(&self.base, path.iter().copied());
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// In the account's namespace.
    pub fn own(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        self.url(&[&["ns", &self.namespace], path].concat(), query)
    }

    pub async fn get<T: DeserializeOwned>(&self, doing: &str, url: Url) -> Result<T> {
        self.api.get(doing, url).await
    }

    /// Searches the sizes or images that all namespaces share.
    pub async fn search<T: DeserializeOwned>(&self, doing: &str, how: &str, filter: &Value) -> Result<T> {
        let request = self.api.request(Method::POST, self.url(&["ns", "system", "resources", how], &[]));
        self.api.send(doing, request.json(filter), Repeat::Safe).await?.json()
    }

    /// A call that is answered only once the cloud has done it. It is safe to repeat unless it has a body.
    pub async fn work(&self, doing: &str, method: Method, url: Url, body: Option<&Value>) -> Result<Reply> {
        let request = self.api.request(method, url).timeout(CLOUD_WORK);
        match body {
            Some(body) => self.api.send(doing, request.json(body), Repeat::Never).await,
            None => self.api.send(doing, request, Repeat::Safe).await,
        }
    }
}

/// Go writes an empty list or map as `null`.
pub fn or_empty<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
