//! The server as a cloud.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use serde::de::IgnoredAny;
use serde_json::json;
use slipway_model::{AccountCheck, Catalogue, Error, ErrorCode, Image, Owner, Prices, Region, Result, Version};

use super::{
    api::Server,
    catalogue::{NO_BALANCER, Specs},
    firewall, key, machine, network,
    parts::{FIREWALL, KEY, MACHINE, NETWORK},
};
use crate::{
    Cloud, Controller, FirstLogin, Found, Kind, Machine, Manners, Order, Part, Progress, Site, converge::kind_of,
};

#[async_trait]
impl Cloud for Server {
    fn manners(&self) -> Manners {
        // Making a thing twice is harmless: its name is taken, and `create` then finds it by its mark.
        Manners { settles_in: Duration::ZERO, lets_go_in: Duration::from_secs(300) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        let (namespace, holder) = (&self.namespace, self.holder().unwrap_or("the default holder"));
        let lacking = |cause: String, remedy: &str| Error::new(ErrorCode::NotFound, cause).remedy(remedy);
        let mut missing = Vec::new();
        if self.connections().await?.is_empty() {
            let remedy = "Register a cloud's credentials with the server (`make init`).";
            missing.push(lacking(format!("CB-Tumblebug has no verified connection for {holder}."), remedy));
        }
        match self.get::<IgnoredAny>("read the namespace", self.own(&[], &[])).await {
            Err(error) if error.code == ErrorCode::NotFound => {
                let remedy = "Create it there, or give the account another.";
                missing.push(lacking(format!("CB-Tumblebug has no namespace named `{namespace}`."), remedy));
            }
            Err(error) if error.code == ErrorCode::Forbidden => missing.push(error),
            Err(error) => return Err(error),
            Ok(_) => {}
        }
        match self.search::<Specs>("list sizes", "filterSpecsByRange", &json!({"limit": 1})).await {
            Ok(Specs { spec }) if !spec.is_empty() => {}
            Err(error) if error.code == ErrorCode::Forbidden => missing.push(error),
            Err(error) if error.code != ErrorCode::NotFound => return Err(error),
            _ => missing.push(lacking("CB-Tumblebug knows no sizes.".into(), "Load its assets (`make init`).")),
        }
        let (user, server) = (self.user.as_deref().unwrap_or("A token"), self.base.origin().ascii_serialization());
        let title = format!("{user} at {server}, in the namespace {namespace}, with the clouds of {holder}");
        Ok(AccountCheck {
            owner: Owner { id: Some(format!("{}/{namespace}", self.base.authority())), title },
            missing,
            untried: vec!["Whether the server's keys may make networks, security groups, keys and machines".into()],
        })
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        self.connections().await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        self.offer(region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        self.named_image(region, id).await
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        self.price_list(region, sizes).await
    }

    fn kinds(&self) -> &'static [Kind] {
        &[NETWORK, FIREWALL, KEY, MACHINE]
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        let network = site.existing.is_none().then(|| network::part(site));
        network.into_iter().chain(firewall::parts(site)).chain([key::part(site)]).collect()
    }

    fn machine_parts(&self, _: &Site, machine: &Machine) -> Vec<Part> {
        vec![machine::part(machine)]
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        match kind {
            MACHINE => self.machines(region, cluster).await,
            _ => self.marked(region, kind, cluster).await,
        }
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        match order.part.kind {
            NETWORK => self.create_network(order).await,
            FIREWALL => self.create_firewall(order).await,
            MACHINE => self.create_machine(order).await,
            _ => self.create_resource(order, json!({})).await,
        }
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        match order.part.kind {
            NETWORK => self.complete_network(order, found).await,
            FIREWALL => self.complete_firewall(order, found).await,
            MACHINE => self.complete_machine(order, found).await,
            _ => Ok(found),
        }
    }

    async fn aim(
        &self,
        _: &Site,
        _: &BTreeMap<String, Found>,
        _: &[BTreeMap<String, Found>],
        _: Progress<'_>,
    ) -> Result<()> {
        Err(Error::new(ErrorCode::Unsupported, NO_BALANCER))
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        match kind_of(self, &found.kind)? {
            MACHINE => self.remove_machine(found, progress).await,
            kind => self.remove_resource(region, kind, found, progress).await,
        }
    }

    fn ensure_controller(&self) -> Result<()> {
        Err(no_controller())
    }

    async fn controller(&self, _: &Site, _: &BTreeMap<String, Found>, _: Version) -> Result<Controller> {
        Err(no_controller())
    }

    async fn first_login(&self, _: &Site, made: &BTreeMap<String, Found>) -> Result<Option<FirstLogin>> {
        let (key, machine) = (made.get(key::PART), made.get(machine::PART));
        let (key, machine) = key.zip(machine).ok_or_else(|| Error::internal("The machine has not been made yet."))?;
        self.login(key, machine).await.map(Some)
    }
}

fn no_controller() -> Error {
    let cause = "CB-Tumblebug has no cloud controller, and does not hand out the keys that a cloud's own needs.";
    Error::new(ErrorCode::Unsupported, cause).remedy("Create the cluster without one.")
}
