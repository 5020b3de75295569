//! The service account of control planes that run the cloud's controller, and its roles in the project.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{ErrorCode, Result};
use url::Url;

use super::{client::Project, kinds::SERVICE_ACCOUNT, marks};
use crate::{
    Found, Order, Part, Progress, Site,
    http::{below, gone_is_none, poll},
};

pub const KEY: &str = "service-account";
/// To read machines, make balancers, and open their ports. A custom role would linger for weeks after its deletion.
const ROLES: [&str; 3] = ["roles/compute.viewer", "roles/compute.loadBalancerAdmin", "roles/compute.securityAdmin"];

#[derive(Deserialize)]
struct Account {
    email: String,
    #[serde(default)]
    description: String,
}

impl Account {
    fn name(&self) -> &str {
        self.email.split('@').next().unwrap_or_default()
    }

    fn found(&self, region: &str) -> Option<Found> {
        let cluster = marks::cluster_in_description(&self.description, region)?;
        Some(Found::new(SERVICE_ACCOUNT, &self.email, self.name(), cluster))
    }
}

pub fn parts(site: &Site) -> Option<Part> {
    let name = format!("slipway-{}", marks::abridged(&marks::description(&site.cluster_id, &site.region), 10));
    let summary = "a service account that may manage the project's load balancers and firewall rules";
    site.controller.then(|| Part::new(SERVICE_ACCOUNT, KEY, name, summary))
}

impl Project {
    fn accounts_url(&self) -> Url {
        below(&self.iam, ["projects", &self.id, "serviceAccounts"])
    }

    async fn accounts(&self) -> Result<Vec<Account>> {
        let mut url = self.accounts_url();
        url.set_query(Some("pageSize=100"));
        self.all("list service accounts", url, None).await
    }

    pub async fn marked_accounts(&self, region: &str) -> Result<Vec<Found>> {
        Ok(self.accounts().await?.iter().filter_map(|account| account.found(region)).collect())
    }

    /// IAM lists a new account only after a while.
    async fn listed_account(&self, order: &Order<'_>) -> Result<Account> {
        poll("the service account to be listed", order.progress, || async {
            Ok(self.accounts().await?.into_iter().find(|account| account.name() == order.part.name))
        })
        .await
    }

    /// Its name is unique, so a repeat makes no second one.
    pub async fn create_account(&self, order: &Order<'_>) -> Result<Found> {
        let (site, name) = (order.site, &order.part.name);
        let description = marks::description(&site.cluster_id, &site.region);
        let account = json!({"displayName": format!("Control planes of {}", site.stem), "description": description});
        let body = json!({"accountId": name, "serviceAccount": account});
        match self.call::<Account>("make a service account", Method::POST, self.accounts_url(), Some(&body)).await {
            Ok(account) => Ok(Found::new(SERVICE_ACCOUNT, account.email, name, &site.cluster_id)),
            Err(taken) if taken.code == ErrorCode::Conflict => {
                let there = self.listed_account(order).await?.found(&site.region);
                there.filter(|there| there.cluster == site.cluster_id).ok_or(taken)
            }
            Err(error) => Err(error),
        }
    }

    pub async fn complete_account(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        self.listed_account(order).await?;
        self.edit_policy(&found, grant, order.progress).await?;
        Ok(found)
    }

    /// The roles go first: a deleted account would stay in the policy.
    pub async fn remove_account(&self, found: &Found, progress: Progress<'_>) -> Result<()> {
        self.edit_policy(found, revoke, progress).await?;
        let url = below(&self.accounts_url(), [&*found.id]);
        gone_is_none(self.call::<Value>("remove the service account", Method::DELETE, url, None).await)?;
        poll("the service account to be gone", progress, || async {
            Ok(self.accounts().await?.iter().all(|account| account.email != found.id).then_some(()))
        })
        .await
    }

    /// The policy goes back whole, with its etag, so that nobody else's change or condition is lost.
    async fn edit_policy(&self, account: &Found, edit: Edit, progress: Progress<'_>) -> Result<()> {
        let member = json!(format!("serviceAccount:{}", account.id));
        poll("others to finish changing the project's IAM policy", progress, || async {
            let with_conditions = json!({"options": {"requestedPolicyVersion": 3}});
            let mut policy: serde_json::Map<String, Value> =
                self.manage("read the project's IAM policy", "getIamPolicy", &with_conditions).await?;
            let before = policy.get("bindings").and_then(Value::as_array).cloned().unwrap_or_default();
            let mut bindings = before.clone();
            edit(&mut bindings, &member);
            if bindings == before {
                return Ok(Some(()));
            }
            policy.insert("bindings".into(), bindings.into());
            let body = json!({"policy": policy});
            match self.manage::<Value>("change the project's IAM policy", "setIamPolicy", &body).await {
                Err(stale) if stale.code == ErrorCode::Conflict => Ok(None),
                changed => changed.map(|_| Some(())),
            }
        })
        .await
    }
}

type Edit = fn(&mut Vec<Value>, &Value);

fn grant(bindings: &mut Vec<Value>, member: &Value) {
    for role in ROLES {
        let binding = bindings.iter_mut().find(|binding| binding["role"] == role && binding["condition"].is_null());
        match binding.and_then(|binding| binding.get_mut("members")?.as_array_mut()) {
            Some(members) if members.contains(member) => {}
            Some(members) => members.push(member.clone()),
            None => bindings.push(json!({"role": role, "members": [member]})),
        }
    }
}

fn revoke(bindings: &mut Vec<Value>, member: &Value) {
    bindings.retain_mut(|binding| {
        let Some(members) = binding.get_mut("members").and_then(Value::as_array_mut) else { return true };
        members.retain(|each| each != member);
        !members.is_empty()
    });
}
