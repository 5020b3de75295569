//! Resource Manager: addresses, lists, and which subscription is meant.

use reqwest::{Method, RequestBuilder};
use serde::{Deserialize, de::DeserializeOwned};
use slipway_model::{Error, ErrorCode, Result};
use tokio::sync::OnceCell;
use url::Url;

use super::{
    credentials::Principal,
    dialect::{RATE, SignedIn},
    resource::Resource,
};
use crate::http::{Api, below, gone_is_none, link, pages, service};

/// A type of resource, and the version of the API in which Slipway speaks of it.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    pub version: &'static str,
}

pub const RESOURCES: &str = "2025-04-01";
pub const SUBSCRIPTIONS: &str = "2022-12-01";
pub const COMPUTE: &str = "2025-04-01";
pub const NETWORK: &str = "2025-05-01";
pub const AUTHORIZATION: &str = "2022-04-01";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    pub subscription_id: String,
    pub display_name: String,
    pub state: String,
}

pub struct Arm {
    pub api: Api<SignedIn>,
    pub base: Url,
    subscription: OnceCell<String>,
}

impl Arm {
    pub fn new(principal: Principal, endpoint: Option<&Url>) -> Result<Self> {
        Ok(Self {
            base: service(&format!("https://{}", principal.environment.manager_host), endpoint)?,
            subscription: OnceCell::new_with(principal.subscription.clone()),
            api: Api::new(SignedIn::new(principal, endpoint)?, RATE)?,
        })
    }

    pub fn principal(&self) -> &Principal {
        &self.api.dialect.principal
    }

    pub async fn subscription(&self) -> Result<&str> {
        self.subscription.get_or_try_init(|| self.only_subscription()).await.map(String::as_str)
    }

    /// Disabled ones count, or an unpaid bill would move the account to another subscription.
    async fn only_subscription(&self) -> Result<String> {
        let all: Vec<Subscription> = self.list("list subscriptions", self.url("subscriptions", SUBSCRIPTIONS)).await?;
        match &all[..] {
            [only] => Ok(only.subscription_id.clone()),
            [] => Err(Error::new(ErrorCode::Forbidden, "The service principal can see no subscription.")
                .remedy("Give it a role on one. A new role takes some minutes to count.")),
            several => {
                let choice = |each: &Subscription| format!("{} ({})", each.subscription_id, each.display_name);
                let choices = several.iter().map(choice).collect::<Vec<_>>().join(", ");
                Err(Error::bad_input(format!("The service principal can see several subscriptions: {choices}."))
                    .remedy("Set the account's subscription_id to one of them."))
            }
        }
    }

    /// `id` is Azure's own, or made of Slipway's names.
    pub fn url(&self, id: &str, version: &str) -> Url {
        with(below(&self.base, id.split('/').filter(|segment| !segment.is_empty())), "api-version", version)
    }

    pub async fn in_subscription(&self, segments: &[&str], version: &str) -> Result<Url> {
        Ok(below(&self.url(&format!("subscriptions/{}", self.subscription().await?), version), segments.to_vec()))
    }

    pub fn request(&self, method: Method, id: &str, version: &str) -> RequestBuilder {
        self.api.request(method, self.url(id, version))
    }

    pub async fn read(&self, id: &str, version: &str) -> Result<Resource> {
        self.api.get(&format!("read {}", id.rsplit('/').next().unwrap_or(id)), self.url(id, version)).await
    }

    pub async fn list<T: DeserializeOwned>(&self, doing: &str, first: Url) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page<T> {
            value: Vec<T>,
            next_link: Option<String>,
        }
        let first = &first;
        pages(|next: Option<Url>| async move {
            let page: Page<T> = self.api.get(doing, next.unwrap_or_else(|| first.clone())).await?;
            let next = page.next_link.filter(|next| !next.is_empty());
            Ok((page.value, next.map(|next| link(&self.base, &next)).transpose()?))
        })
        .await
    }

    /// A group that has just gone holds nothing.
    pub async fn in_group(&self, group: &str, of: Type) -> Result<Vec<Resource>> {
        let url = self.url(&format!("{group}/providers/{}", of.name), of.version);
        Ok(gone_is_none(self.list(&format!("list {}", of.name), url).await)?.unwrap_or_default())
    }
}

/// Adds to the query, with a space as `%20`, as Microsoft's clients write it.
pub fn with(mut url: Url, key: &str, value: &str) -> Url {
    let value = url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20");
    let earlier = url.query().map(|query| format!("{query}&")).unwrap_or_default();
    url.set_query(Some(&format!("{earlier}{key}={value}")));
    url
}

/// As a string in an OData filter.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
