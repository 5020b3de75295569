//! Calls to EKS in one region.

pub mod live;
mod waiting;

use std::{fmt, sync::Arc};

use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use slipway_backends::Context;
use slipway_clouds::{
    aws::{
        self,
        api::Service,
        ec2::{Ec2, Regional},
    },
    http::{Repeat, gone_is_none, pages},
};
use slipway_model::{Account, Error, ErrorCode, Result};
use url::form_urlencoded::byte_serialize;
pub use waiting::Pause;

const EKS: Service = Service::new("eks", "2017-11-01", ("nextToken", "nextToken"));

#[derive(Clone)]
pub struct Client {
    pub ec2: Arc<Ec2>,
    pub region: String,
}

/// What has a status and takes updates. Each begins with the cluster's name.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Cluster(&'a str),
    Group(&'a str, &'a str),
    Addon(&'a str, &'a str),
}

impl Target<'_> {
    pub fn path(self) -> String {
        match self {
            Self::Cluster(cluster) => path(cluster, &[]),
            Self::Group(cluster, name) => path(cluster, &["node-groups", name]),
            Self::Addon(cluster, name) => path(cluster, &["addons", name]),
        }
    }

    /// The key of its description in an answer.
    fn field(self) -> &'static str {
        match self {
            Self::Cluster(_) => "cluster",
            Self::Group(..) => "nodegroup",
            Self::Addon(..) => "addon",
        }
    }
}

impl fmt::Display for Target<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cluster(name) => write!(out, "the EKS cluster {name}"),
            Self::Group(_, name) => write!(out, "the node group {name}"),
            Self::Addon(_, name) => write!(out, "the EKS add-on {name}"),
        }
    }
}

/// Each of `below` stays one segment, also an ARN with slashes.
pub fn path(cluster: &str, below: &[&str]) -> String {
    let segments = ["clusters", cluster].into_iter().chain(below.iter().copied());
    segments.map(|segment| format!("/{}", byte_serialize(segment.as_bytes()).collect::<String>())).collect()
}

pub fn new_token() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// EKS writes null for what it has not got, and that counts as absent.
pub fn parse<T: DeserializeOwned>(mut value: Value) -> Result<T> {
    drop_nulls(&mut value);
    serde_json::from_value(value).map_err(|error| {
        Error::new(ErrorCode::Cloud, format!("EKS's answer is not as expected: {error}."))
            .remedy("Check the account's endpoint.")
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The answer's field, or null.
pub fn take(mut answer: Value, field: &str) -> Value {
    answer.get_mut(field).map(Value::take).unwrap_or_default()
}

impl Client {
    pub async fn of(context: &Context, account: &Account, region: &str) -> Result<Self> {
        Ok(Self { ec2: aws::account(context.cloud(account).await?)?, region: region.into() })
    }

    /// The other services.
    pub fn aws(&self) -> Regional<'_> {
        self.ec2.at(&self.region)
    }

    fn request(&self, method: Method, path: &str, query: &[(&str, &str)]) -> Result<RequestBuilder> {
        let request = self.ec2.client.request(method, EKS, &self.region, path)?;
        Ok(if query.is_empty() { request } else { request.query(query) })
    }

    pub async fn get(&self, doing: &str, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        let request = self.request(Method::GET, path, query)?;
        self.ec2.client.send(doing, request, Repeat::Safe).await?.json()
    }

    /// It is not sent again when its outcome is unknown: the step's next attempt looks first.
    pub async fn post(&self, doing: &str, path: &str, body: &Value) -> Result<Value> {
        let request = self.request(Method::POST, path, &[])?.json(body);
        self.ec2.client.send(doing, request, Repeat::Never).await?.json()
    }

    /// What is gone already is no error.
    pub async fn delete(&self, doing: &str, path: &str, query: &[(&str, &str)]) -> Result<()> {
        let request = self.request(Method::DELETE, path, query)?;
        gone_is_none(self.ec2.client.send(doing, request, Repeat::Never).await).map(drop)
    }

    /// The items of the list `field`, from all pages.
    pub async fn list<T: DeserializeOwned>(
        &self,
        doing: &str,
        path: &str,
        query: &[(&str, &str)],
        field: &str,
    ) -> Result<Vec<T>> {
        let items = pages(|cursor: Option<String>| async move {
            let mut query = query.to_vec();
            if let Some(cursor) = &cursor {
                query.push(("nextToken", cursor.as_str()));
            }
            let page = self.get(doing, path, &query).await?;
            let next = page["nextToken"].as_str().filter(|token| !token.is_empty()).map(String::from);
            Ok((parse::<Option<Vec<Value>>>(take(page, field))?.unwrap_or_default(), next))
        })
        .await?;
        items.into_iter().map(parse).collect()
    }

    pub async fn describe<T: DeserializeOwned>(&self, target: Target<'_>) -> Result<Option<T>> {
        let answer = gone_is_none(self.get(&format!("describe {target}"), &target.path(), &[]).await)?;
        answer.map(|answer| parse(take(answer, target.field()))).transpose()
    }

    /// Whoever made them.
    pub async fn groups(&self, cluster: &str) -> Result<Vec<live::Group>> {
        let names = self.list::<String>("list node groups", &path(cluster, &["node-groups"]), &[], "nodegroups").await;
        let mut groups = Vec::new();
        for name in gone_is_none(names)?.unwrap_or_default() {
            let group = self.describe::<live::Group>(Target::Group(cluster, &name)).await?;
            groups.extend(group);
        }
        Ok(groups)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_arn_is_one_segment() {
        assert_eq!(
            path("shop", &["access-entries", "arn:aws:iam::123456789012:role/a/b+c"]),
            "/clusters/shop/access-entries/arn%3Aaws%3Aiam%3A%3A123456789012%3Arole%2Fa%2Fb%2Bc"
        );
    }

    #[test]
    fn null_is_absent() {
        let answer = json!({"nodegroupName": "a", "labels": null, "taints": [{"key": "k", "value": null}]});
        let group: live::Group = parse(answer).unwrap();
        assert_eq!((group.labels.len(), group.taints[0].value.as_str()), (0, ""));
    }
}
