//! The way to the management cluster, for as long as an operation lasts.

use std::{
    net::Ipv4Addr,
    sync::Arc,
    time::{Duration, Instant},
};

use ipnet::IpNet;
use serde_json::Value;
use slipway_backends::{Context, Reconnecting};
use slipway_cluster::{Api, ObjectName, labels::CLUSTER_ID};
use slipway_engine::StepContext;
use slipway_model::*;
use tokio::sync::Mutex;

use crate::{
    Resolved,
    compare::differs,
    design::namespace_of,
    kinds::{NAMESPACE, label},
    live::{Live, WATCHED},
};

pub const POLL: Duration = Duration::from_secs(2);

pub struct Management {
    pub record: ClusterRecord,
    pub uid: String,
    /// That of the managed cluster's objects.
    pub namespace: String,
    link: Reconnecting,
    /// With the moment at which its reading began.
    seen: Mutex<Option<(Instant, Arc<Live>)>>,
}

impl Management {
    /// To that of `guest`.
    pub async fn connect(context: &Context, guest: &ClusterRecord) -> Result<Self> {
        let name = guest.profile.host.as_deref().unwrap_or_default();
        let record = context.store.cluster(name)?.ok_or_else(|| {
            let error = Error::bad_input(format!("Slipway knows no cluster named `{name}`.")).about("host");
            error.remedy("Name one that `slipway list` shows, or import the management cluster.")
        })?;
        let api = context.connect(&record).await.map_err(|error| Error {
            cause: format!("The management cluster {name} does not answer. {}", error.cause),
            ..error
        })?;
        let system = api.object_metadata(&NAMESPACE.named("", "kube-system")).await?.unwrap_or_default();
        let uid = system["uid"].as_str().unwrap_or_default().to_owned();
        // To any other, all of the cluster would seem to be gone.
        if Resolved::of(guest)?.is_some_and(|resolved| resolved.management != uid) {
            let cause = format!("{name} is not the management cluster that made {}.", guest.profile.name);
            let remedy = "Name the one that made it. If Slipway has forgotten that, import it again.";
            return Err(Error::new(ErrorCode::Conflict, cause).about("host").remedy(remedy));
        }
        let namespace = namespace_of(&guest.id);
        let found = api.object(&NAMESPACE.named("", &namespace)).await?;
        if found.is_some_and(|found| label(&found, CLUSTER_ID) != Some(guest.id.as_str())) {
            let cause = format!("The namespace {namespace} in {name} lacks this cluster's mark.");
            let remedy = format!("If it is this cluster's, label it {CLUSTER_ID}={}.", guest.id);
            return Err(Error::new(ErrorCode::Conflict, cause).about("host").remedy(remedy));
        }
        let link = Reconnecting::new(context, &record, api);
        Ok(Self { record, uid, namespace, link, seen: Mutex::default() })
    }

    pub fn name(&self) -> &str {
        &self.record.profile.name
    }

    pub async fn api(&self) -> Result<Api> {
        self.link.api().await
    }

    pub async fn is_outdated(&self, wanted: &Value) -> Result<bool> {
        let live = self.api().await?.object(&ObjectName::of(wanted, "")).await?;
        Ok(differs(wanted, live.as_ref()))
    }

    pub async fn apply(&self, objects: &[Value], step: &StepContext) -> Result<()> {
        for object in objects {
            if self.is_outdated(object).await? {
                self.api().await?.put_object(object, "").await?;
                step.log(&format!("Applied the {}.", ObjectName::of(object, "")));
            }
        }
        Ok(())
    }

    pub async fn delete(&self, name: &ObjectName, step: &StepContext) -> Result<()> {
        step.log(&format!("Deleting the {name}."));
        self.api().await?.delete_object(name).await
    }

    pub async fn live(&self) -> Result<Arc<Live>> {
        self.seen_since(Instant::now()).await
    }

    /// Many lanes wait at once, and share a reading. None gets one from before its own last write.
    async fn seen_since(&self, since: Instant) -> Result<Arc<Live>> {
        let mut seen = self.seen.lock().await;
        if let Some((_, live)) = seen.as_ref().filter(|(began, _)| *began > since) {
            return Ok(live.clone());
        }
        let (began, api) = (Instant::now(), self.api().await?);
        let live = Arc::new(Live::read(&api, &self.namespace, &WATCHED).await?);
        *seen = Some((began, live.clone()));
        Ok(live)
    }

    /// Until `hindrance` finds nothing to wait for. The controllers work on through an outage, so that is waited out.
    pub async fn until(
        &self,
        step: &StepContext,
        hindrance: impl Fn(&Live) -> Result<Option<String>> + Send + Sync,
    ) -> Result<()> {
        let mut since = Instant::now();
        loop {
            let why = match self.seen_since(since).await {
                Ok(live) => hindrance(&live)?,
                Err(error) if error.transient => Some(format!("{} to answer ({})", self.name(), error.cause)),
                Err(error) => return Err(error),
            };
            let Some(why) = why else { return Ok(()) };
            step.waiting_for(&why);
            since = Instant::now();
            tokio::time::sleep(POLL).await;
        }
    }

    /// Its nodes' addresses, from which its controllers will call the new cluster.
    pub async fn ranges(&self, warnings: &mut Vec<Error>) -> Result<Vec<IpNet>> {
        let nodes = self.api().await?.objects("v1", "Node", "", "").await?;
        let listed = nodes.iter().flat_map(|node| node["status"]["addresses"].as_array().into_iter().flatten());
        let addresses: Vec<Ipv4Addr> = listed.filter_map(|each| each["address"].as_str()?.parse().ok()).collect();
        let problem = |cause: String| {
            let error = Error::bad_input(cause).about("clusterApi.managementRanges");
            error.remedy("List the ranges from which OpenStack sees its requests come.")
        };
        if addresses.is_empty() {
            return Err(problem(format!("No node of {} has an IPv4 address for the API to admit.", self.name())));
        }
        if addresses.iter().all(Ipv4Addr::is_private) {
            let name = self.name();
            warnings.push(problem(format!("The nodes of {name} have only private addresses, which a NAT would hide.")));
        }
        Ok(addresses.into_iter().map(|address| IpNet::V4(address.into())).collect())
    }
}
