//! Requests to the services of one project.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request, header::HeaderValue};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};
use url::Url;

use super::{
    NAME,
    keystone::{Keystone, Service},
    refusals,
    settings::{Settings, certificates},
};
use crate::http::{Api, Dialect, Rate, Refusal, Repeat, Reply, below, gone_is_none, pages, set_secret_header};

/// OpenStack has no limit of its own, and a small cloud is easily swamped.
const RATE: Rate = Rate { every: Duration::from_millis(50), burst: 100 };
const PAGE: &str = "500";
/// Rocky's. It has tags at creation, and lists flavours with their extra specs.
const NOVA_VERSION: &str = "2.61";

pub struct Project {
    api: Api<Keystone>,
}

/// One service of one region.
pub struct Client<'a> {
    api: &'a Api<Keystone>,
    service: Service,
    base: Url,
    project_id: String,
}

impl Project {
    pub fn new(settings: Settings) -> Result<Self> {
        let roots = settings.ca.as_deref().map(certificates).transpose()?.unwrap_or_default();
        Ok(Self { api: Api::trusting(Keystone::new(settings, roots.clone())?, RATE, roots)? })
    }

    pub fn keystone(&self) -> &Keystone {
        &self.api.dialect
    }

    pub fn settings(&self) -> &Settings {
        &self.keystone().settings
    }

    pub async fn offered(&self, service: Service, region: &str) -> Result<Option<Client<'_>>> {
        let project_id = self.keystone().session().await?.grant.project.id.clone();
        let base = self.keystone().address(service, region).await?;
        Ok(base.map(|base| Client { api: &self.api, service, base, project_id }))
    }

    pub async fn client(&self, service: Service, region: &str) -> Result<Client<'_>> {
        if let Some(client) = self.offered(service, region).await? {
            return Ok(client);
        }
        let (kind, interface) = (service.listed_as().0[0], &self.settings().interface);
        let regions = self.keystone().regions().await?;
        let remedy = match &regions[..] {
            [_, ..] if !regions.iter().any(|each| each == region) => format!("Use one of {}.", regions.join(", ")),
            _ => "Check the account's interface, or ask the cloud's operator.".into(),
        };
        let cause = format!("The cloud's catalogue has no {interface} `{kind}` service in the region `{region}`.");
        Err(Error::bad_input(cause).remedy(remedy))
    }
}

/// `path` is a collection, such as `ports` or `lbaas/pools`, and `doing` completes "OpenStack refused to …".
impl Client<'_> {
    /// Only the project's own: an administrator is shown everyone's, and anyone what others share.
    pub async fn own<T: DeserializeOwned>(&self, path: &str, filters: &[(&str, &str)]) -> Result<Vec<T>> {
        self.list(path, &[filters, &[("project_id", &self.project_id)]].concat()).await
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &str, filters: &[(&str, &str)]) -> Result<Vec<T>> {
        let key = &plural(path);
        let items = pages(|marker: Option<String>| async move {
            let mut url = self.url(path, &[]);
            let marker = marker.as_deref().map(|marker| ("marker", marker));
            url.query_pairs_mut().extend_pairs(filters).append_pair("limit", PAGE).extend_pairs(marker);
            let reply = self.call(&format!("list {}", key.replace('_', " ")), Method::GET, url, None).await?;
            let (items, body): (Vec<Value>, Value) = (field(&reply, key)?, reply.json()?);
            // Links name the host that a service believes it has, so only their presence counts.
            let mut links = body[format!("{key}_links")].as_array().into_iter().flatten();
            let has_more = body["next"].is_string() || links.any(|link| link["rel"] == "next");
            let marker = items.last().filter(|_| has_more).and_then(|last| last["id"].as_str()).map(String::from);
            Ok((items, marker))
        });
        items.await?.into_iter().map(|item| serde_json::from_value(item).map_err(|_| malformed(key))).collect()
    }

    pub async fn show<T: DeserializeOwned>(&self, path: &str, id: &str) -> Result<T> {
        let key = singular(path);
        field(&self.get(&format!("read the {} {id}", key.replace('_', " ")), path, &[id]).await?, &key)
    }

    pub async fn get(&self, doing: &str, path: &str, rest: &[&str]) -> Result<Reply> {
        self.call(doing, Method::GET, self.url(path, rest), None).await
    }

    /// The document that lists the service's versions.
    pub async fn versions(&self) -> Result<Reply> {
        let mut root = self.base.clone();
        root.set_path(self.base.path().trim_end_matches(self.service.listed_as().1));
        self.call("list its versions", Method::GET, root, None).await
    }

    pub async fn create<T: DeserializeOwned>(&self, doing: &str, path: &str, item: Value) -> Result<T> {
        let key = singular(path);
        field(&self.post(doing, path, &[], json!({&key: item})).await?, &key)
    }

    /// It is not sent again if its answer is lost.
    pub async fn post(&self, doing: &str, path: &str, rest: &[&str], body: Value) -> Result<Reply> {
        self.call(doing, Method::POST, self.url(path, rest), Some(body)).await
    }

    pub async fn put(&self, doing: &str, path: &str, rest: &[&str], body: Value) -> Result<Reply> {
        self.call(doing, Method::PUT, self.url(path, rest), Some(body)).await
    }

    /// What is gone already is no error.
    pub async fn delete(&self, path: &str, id: &str, options: &[(&str, &str)]) -> Result<()> {
        let mut url = self.url(path, &[id]);
        for (name, value) in options {
            url.query_pairs_mut().append_pair(name, value);
        }
        let doing = format!("delete the {} {id}", singular(path).replace('_', " "));
        gone_is_none(self.call(&doing, Method::DELETE, url, None).await).map(drop)
    }

    fn url(&self, path: &str, rest: &[&str]) -> Url {
        below(&self.base, path.split('/').chain(rest.iter().copied()))
    }

    async fn call(&self, doing: &str, method: Method, url: Url, body: Option<Value>) -> Result<Reply> {
        // Attaching a subnet is the one PUT that fails when it is repeated.
        let once = method == Method::POST || url.path().ends_with("/add_router_interface");
        let mut request = self.api.request(method, url);
        if self.service == Service::Nova {
            request = request.header("openstack-api-version", format!("compute {NOVA_VERSION}"));
        }
        if let Some(body) = body {
            request = request.json(&body);
        }
        self.api.send(doing, request, if once { Repeat::Never } else { Repeat::Safe }).await
    }
}

pub fn field<T: DeserializeOwned>(reply: &Reply, key: &str) -> Result<T> {
    let value = reply.json::<Value>()?.get_mut(key).map(Value::take);
    value.and_then(|value| serde_json::from_value(value).ok()).ok_or_else(|| malformed(key))
}

fn malformed(key: &str) -> Error {
    Error::new(ErrorCode::Cloud, format!("The answer is not one of {NAME}'s: its `{key}` is not as expected."))
        .remedy("Check the account's endpoint, and that the cloud runs Rocky or a later release.")
}

fn plural(path: &str) -> String {
    path.trim_start_matches("lbaas/").trim_end_matches("/detail").replace('-', "_")
}

fn singular(path: &str) -> String {
    plural(path).trim_end_matches('s').into()
}

#[async_trait]
impl Dialect for Keystone {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        request.headers_mut().insert("accept", HeaderValue::from_static("application/json"));
        set_secret_header(request, "x-auth-token", self.session().await?.token.expose())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusals::of_service(reply)
    }

    async fn forget_token(&self) {
        self.forget().await;
    }
}
