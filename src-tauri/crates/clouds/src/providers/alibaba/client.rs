//! How Alibaba's APIs are spoken. ACK's has paths and JSON bodies; the others take a query at their root.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use reqwest::{Method, Request};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result};
use url::Url;

use super::{
    NAME, refusals,
    signing::{AccessKey, canonical_query},
};
use crate::http::{Api, Dialect, Rate, Refusal, Repeat, Reply, below, pages, service};

const RATE: Rate = Rate { every: Duration::from_millis(100), burst: 20 };
const PAGE_SIZE: u32 = 50;

#[derive(Clone, Copy)]
pub(super) struct Service {
    host: &'static str,
    version: &'static str,
    /// The regions that have no host of their own.
    central: &'static [&'static str],
}

const ACK: Service = Service { host: "cs", version: "2015-12-15", central: &[] };
pub(super) const STS: Service = Service { host: "sts", version: "2015-04-01", central: &[] };
pub(super) const VPC: Service = Service { host: "vpc", version: "2016-04-28", central: &["cn-hangzhou"] };
pub(super) const SLB: Service = Service {
    host: "slb",
    version: "2014-05-15",
    central: &[
        "ap-southeast-1",
        "cn-beijing",
        "cn-hangzhou",
        "cn-hongkong",
        "cn-qingdao",
        "cn-shanghai",
        "cn-shenzhen",
        "us-east-1",
        "us-west-1",
    ],
};

#[derive(Clone)]
pub(super) struct Call {
    service: Service,
    /// Empty for a call that belongs to none.
    region: String,
    action: &'static str,
    method: Method,
    path: Vec<String>,
    query: BTreeMap<String, String>,
    body: Option<Value>,
    repeat: Repeat,
}

impl Call {
    pub fn ack(region: &str, action: &'static str, method: Method, path: &[&str]) -> Self {
        let repeat = if method == Method::GET || method == Method::PUT { Repeat::Safe } else { Repeat::Never };
        let path = path.iter().map(|segment| segment.to_string()).collect();
        Self { service: ACK, region: region.into(), action, method, path, query: BTreeMap::new(), body: None, repeat }
    }

    /// Of a service other than ACK.
    pub fn reading(service: Service, region: &str, action: &'static str) -> Self {
        let call = Self { service, repeat: Repeat::Safe, ..Self::ack(region, action, Method::POST, &[]) };
        if region.is_empty() { call } else { call.with("RegionId", region) }
    }

    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.query.insert(key.into(), value.to_string());
        self
    }

    pub fn sending(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    fn url(&self, endpoint: Option<&Url>) -> Result<Url> {
        let (Service { host, central, .. }, region) = (self.service, self.region.as_str());
        // It becomes part of a host's name.
        if !region.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
            let error = Error::bad_input(format!("`{region}` is not the id of a region."));
            return Err(error.remedy("Write one such as cn-hangzhou."));
        }
        let usual = match region.is_empty() || central.contains(&region) {
            true => format!("https://{host}.aliyuncs.com/"),
            false => format!("https://{host}.{region}.aliyuncs.com/"),
        };
        let mut url = service(&usual, endpoint)?;
        if !self.path.is_empty() {
            url = below(&url, self.path.iter().map(String::as_str));
        }
        if !self.query.is_empty() {
            url.set_query(Some(&canonical_query(self.query.clone())));
        }
        Ok(url)
    }
}

pub struct Client {
    api: Api<AccessKey>,
    endpoint: Option<Url>,
}

impl Client {
    pub(super) fn new(key: AccessKey, endpoint: Option<&Url>) -> Result<Self> {
        Ok(Self { api: Api::new(key, RATE)?, endpoint: endpoint.cloned() })
    }

    /// `doing` completes "Alibaba Cloud refused to …". An empty answer is null.
    pub(super) async fn call(&self, doing: &str, call: Call) -> Result<Value> {
        let mut request = self
            .api
            .request(call.method.clone(), call.url(self.endpoint.as_ref())?)
            .header("accept", "application/json")
            .header("x-acs-action", call.action)
            .header("x-acs-version", call.service.version);
        if let Some(body) = &call.body {
            request = request.json(body);
        }
        match self.api.send(doing, request, call.repeat).await {
            Ok(reply) if reply.body.is_empty() => Ok(Value::Null),
            Ok(reply) => reply.json(),
            Err(error) => Err(without_pools(error)),
        }
    }

    /// `items` points at each page's list.
    pub(super) async fn all(&self, doing: &str, call: &Call, items: &str) -> Result<Vec<Value>> {
        let (number_key, size_key, total_at) = match call.service.host == ACK.host {
            true => ("page_number", "page_size", "/page_info/total_count"),
            false => ("PageNumber", "PageSize", "/TotalCount"),
        };
        pages(|cursor: Option<(u64, u64)>| async move {
            let (number, before) = cursor.unwrap_or((1, 0));
            let page = self.call(doing, call.clone().with(number_key, number).with(size_key, PAGE_SIZE)).await?;
            // Something else's answer must not pass for an empty list.
            let total = page.pointer(total_at).and_then(Value::as_u64).ok_or_else(|| unexpected("count"))?;
            let found = page.pointer(items).map(list).unwrap_or_default().to_vec();
            let seen = before + found.len() as u64;
            let next = (!found.is_empty() && seen < total).then_some((number + 1, seen));
            Ok((found, next))
        })
        .await
    }
}

#[async_trait]
impl Dialect for AccessKey {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        let date = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        self.sign(request, &date, &uuid::Uuid::new_v4().simple().to_string())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusals::of_reply(reply, self)
    }
}

/// The usual remedy for a refused request speaks of a pool.
pub(super) fn without_pools(error: Error) -> Error {
    match error.code == ErrorCode::Cloud && !error.transient {
        true => error.remedy("Check the profile and the account against Alibaba's message."),
        false => error,
    }
}

pub(super) fn unexpected(lacking: &str) -> Error {
    Error::new(ErrorCode::Cloud, format!("The answer is not one of {NAME}'s: it has no {lacking}."))
        .remedy("Check the account's endpoint, and look for a proxy or a sign-in page in between.")
}

/// ACK writes what is absent as null, as an empty string, or not at all.
pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

pub(super) fn given(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(String::from)
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
