//! What an account shares with all others: its check, its catalogue, and finding what carries a cluster's mark.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use slipway_model::{
    AccountCheck, Balancing, Catalogue, Error, ErrorCode, Image, Owner, Prices, Region, Result, Version,
};

use super::{
    Alibaba, Cluster,
    client::{Call, Client, STS, given, unexpected},
};
use crate::{Class, Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Provider, Site, State};

/// The class stands for what it costs: it has one, in front of its API.
const CLUSTER: Kind = Kind { id: "ack-cluster", noun: "ACK cluster", class: Class::Balancer };
const UNTRIED: [&str; 3] = [
    "Whether the account may still create ACK Serverless clusters, which are closed to new users",
    "Whether the key may create, tag, upgrade and delete clusters",
    "Whether ACK and Elastic Container Instance are activated, with their service roles",
];

fn no_machines() -> Error {
    crate::accounts::no_machines(&Alibaba.info())
}

#[async_trait]
impl Cloud for Client {
    fn manners(&self) -> Manners {
        Manners { settles_in: Duration::from_secs(15), lets_go_in: Duration::ZERO }
    }

    async fn check(&self) -> Result<AccountCheck> {
        let caller = self.call("tell whose the key is", Call::reading(STS, "", "GetCallerIdentity")).await?;
        let id = given(&caller["AccountId"]).ok_or_else(|| unexpected("account's id"))?;
        let owner = Owner { title: given(&caller["Arn"]).unwrap_or_else(|| format!("The account {id}")), id: Some(id) };
        let failures = match self.ack_regions().await.map(|regions| regions.into_iter().next()) {
            Ok(Some(Region { id, .. })) => {
                let (clusters, vpcs, balancer) =
                    tokio::join!(self.clusters(&id), self.vpcs(&id), self.exists(&id, "lb-slipwaycheck"));
                vec![clusters.err(), vpcs.err(), balancer.err()]
            }
            other => vec![other.err()],
        };
        let (missing, failed): (Vec<Error>, Vec<Error>) =
            failures.into_iter().flatten().partition(|error| error.code == ErrorCode::Forbidden);
        let untried = UNTRIED.into_iter().map(String::from).chain(failed.into_iter().map(|error| error.cause));
        Ok(AccountCheck { owner, missing, untried: untried.collect() })
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        self.ack_regions().await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        let (zones, vpcs) = tokio::try_join!(self.zones(region), self.vpcs(region))?;
        let networks = vpcs.into_iter().map(|vpc| vpc.network).collect();
        let balancing = Balancing::Unavailable { why: no_machines().cause };
        Ok(Catalogue { zones, networks, balancing, ..Catalogue::default() })
    }

    async fn image(&self, _region: &str, _id: &str) -> Result<Image> {
        Err(no_machines())
    }

    async fn prices(&self, _region: &str, _sizes: &[String]) -> Result<Prices> {
        Ok(Prices::default())
    }

    fn kinds(&self) -> &'static [Kind] {
        &[CLUSTER]
    }

    fn site_parts(&self, _site: &Site) -> Vec<Part> {
        Vec::new()
    }

    fn machine_parts(&self, _site: &Site, _machine: &Machine) -> Vec<Part> {
        Vec::new()
    }

    async fn list(&self, region: &str, _kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let all = self.clusters(region).await?.into_iter().filter_map(marked);
        Ok(all.filter(|found| cluster.is_none_or(|id| found.cluster == id)).collect())
    }

    async fn create(&self, _order: &Order<'_>) -> Result<Found> {
        Err(no_machines())
    }

    async fn complete(&self, _order: &Order<'_>, _found: Found) -> Result<Found> {
        Err(no_machines())
    }

    async fn aim(
        &self,
        _site: &Site,
        _made: &BTreeMap<String, Found>,
        _machines: &[BTreeMap<String, Found>],
        _progress: Progress<'_>,
    ) -> Result<()> {
        Err(no_machines())
    }

    async fn remove(&self, _region: &str, _found: &Found, _progress: Progress<'_>) -> Result<()> {
        Err(no_machines())
    }

    async fn controller(&self, _site: &Site, _made: &BTreeMap<String, Found>, _: Version) -> Result<Controller> {
        Err(no_machines())
    }
}

fn marked(cluster: Cluster) -> Option<Found> {
    let state = match cluster.state.as_str() {
        "initial" => State::Pending,
        "failed" => State::Failed,
        "deleting" | "delete_failed" => State::Leaving,
        _ => State::Ready,
    };
    Some(Found { state, ..Found::new(CLUSTER, cluster.id, cluster.name, cluster.mark?) })
}
