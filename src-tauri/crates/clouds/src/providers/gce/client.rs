//! One project's services: calls, pages and operations.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use reqwest::{Method, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use slipway_model::Result;
use tokio::sync::Mutex;
use url::Url;

use super::{
    faults::Failure,
    login::{Bearer, GOOGLE, Login, project_id},
    prices::Sku,
};
use crate::{
    Fields, Progress,
    http::{Api, Rate, Repeat, Token, below, pages, poll, service},
};

/// Compute Engine's usual limit is 1,500 requests a minute for each group of calls.
const RATE: Rate = Rate { every: Duration::from_millis(50), burst: 200 };

pub struct Project {
    pub id: String,
    pub api: Api<Bearer>,
    pub compute: Url,
    pub iam: Url,
    pub billing: Url,
    resource_manager: Url,
    /// By region.
    pub zones: Mutex<BTreeMap<String, Vec<String>>>,
    pub skus: Token<Arc<Vec<Sku>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    #[serde(default = "Vec::new", alias = "accounts", alias = "skus")]
    items: Vec<T>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Operation {
    name: String,
    status: String,
    error: Option<Failure>,
    http_error_status_code: Option<u16>,
}

impl Project {
    pub fn new(fields: &Fields, endpoint: Option<&Url>) -> Result<Self> {
        let (id, login) = (project_id(fields)?, Login::of(fields)?);
        // The other services are beside Compute Engine's path, not below it.
        let root = endpoint.map(|given| {
            let mut root = given.clone();
            root.set_path(given.path().trim_end_matches('/').trim_end_matches("/compute/v1"));
            root
        });
        let root = root.as_ref();
        Ok(Self {
            api: Api::new(Bearer::new(login, id.clone(), root)?, RATE)?,
            compute: service("https://compute.googleapis.com/compute/v1", root)?,
            iam: service("https://iam.googleapis.com/v1", root)?,
            billing: service("https://cloudbilling.googleapis.com/v1", root)?,
            resource_manager: service("https://cloudresourcemanager.googleapis.com/v1", root)?,
            zones: Mutex::default(),
            skus: Token::default(),
            id,
        })
    }

    /// Here and below, a path starts inside the project: `global/networks/shop`.
    pub fn url(&self, path: &str) -> Url {
        below(&self.compute, ["projects", &self.id].into_iter().chain(path.split('/')))
    }

    /// How one resource names another. It is never dialled, so it is the same behind any endpoint.
    pub fn link(&self, path: &str) -> String {
        format!("https://www.googleapis.com/compute/v1/projects/{}/{path}", self.id)
    }

    /// For a call that is safe to repeat.
    pub async fn call<T: DeserializeOwned>(
        &self,
        doing: &str,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<T> {
        let request = body.into_iter().fold(self.api.request(method, url), |request, body| request.json(body));
        self.api.send(doing, request, Repeat::Safe).await?.json()
    }

    /// One of Resource Manager's calls on the project itself.
    pub async fn manage<T: DeserializeOwned>(&self, doing: &str, verb: &str, body: &Value) -> Result<T> {
        let url = below(&self.resource_manager, ["projects", &format!("{}:{verb}", self.id)]);
        self.call(doing, Method::POST, url, Some(body)).await
    }

    /// A list that takes a body is a POST.
    pub async fn all<T: DeserializeOwned>(&self, doing: &str, url: Url, body: Option<&Value>) -> Result<Vec<T>> {
        pages(|token: Option<String>| {
            let mut url = url.clone();
            url.query_pairs_mut().append_pair("prettyPrint", "false").extend_pairs(token.map(|it| ("pageToken", it)));
            async move {
                let method = if body.is_some() { Method::POST } else { Method::GET };
                let page: Page<T> = self.call(doing, method, url, body).await?;
                Ok((page.items, page.next_page_token.filter(|token| !token.is_empty())))
            }
        })
        .await
    }

    /// Returns the operation's name. Google answers a repeated `request_id` with the first operation.
    pub async fn begin(
        &self,
        doing: &str,
        method: Method,
        path: &str,
        body: Option<&Value>,
        request_id: &str,
    ) -> Result<String> {
        let mut url = self.url(path);
        url.query_pairs_mut().append_pair("requestId", request_id);
        Ok(self.call::<Operation>(doing, method, url, body).await?.name)
    }

    /// `path` is that of the operation's resource. It polls, since `wait` may hold a request past its deadline.
    pub async fn finish(&self, doing: &str, path: &str, operation: &str, progress: Progress<'_>) -> Result<()> {
        let scope = path.split('/').take(if path.starts_with("global/") { 1 } else { 2 }).collect::<Vec<_>>().join("/");
        let url = below(&self.url(&scope), ["operations", operation]);
        let done = poll(&format!("{GOOGLE} to {doing}"), progress, || async {
            let operation: Operation = self.api.get(doing, url.clone()).await?;
            Ok(Some(operation).filter(|operation| operation.status == "DONE"))
        })
        .await?;
        let status = done.http_error_status_code.and_then(|code| StatusCode::from_u16(code).ok());
        let refusal = done.error.map(|failure| failure.refusal(status.unwrap_or(StatusCode::BAD_REQUEST)));
        refusal.map_or(Ok(()), |refusal| Err(refusal.error(GOOGLE, doing)))
    }

    pub async fn change(
        &self,
        doing: &str,
        method: Method,
        path: &str,
        body: Option<&Value>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let operation = self.begin(doing, method, path, body, &uuid::Uuid::new_v4().to_string()).await?;
        self.finish(doing, path, &operation, progress).await
    }
}

/// The name at the end of a link.
pub fn last(link: &str) -> &str {
    link.rsplit('/').next().unwrap_or(link)
}
