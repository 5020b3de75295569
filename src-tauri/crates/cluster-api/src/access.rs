//! The way in to the new cluster, and what Slipway does there itself: the cloud's controller, and waiting for DNS.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slipway_backends::{
    Context, cloud,
    graph::{Graph, when},
};
use slipway_clouds::openstack::controller::{self, Balancers};
use slipway_cluster::{Api, Identity, ObjectName};
use slipway_engine::StepContext;
use slipway_model::*;

use crate::{
    compare::{DIGEST, digest_of},
    kinds::{CLUSTER, OPENSTACK_CLUSTER, SECRET},
    live::{Live, with_reason},
    management::POLL,
    work::{Work, step_with},
};

/// The kind of the ledger's line that has the API's address.
const SERVER: &str = "cluster-api-server";

pub fn recorded_server(context: &Context, cluster_id: &str) -> Result<Option<String>> {
    Ok(context.store.resource(cluster_id, SERVER, "")?.and_then(|line| line.detail.as_str().map(String::from)))
}

/// The one that Cluster API keeps, and renews.
struct Kubeconfig {
    text: Secret,
    server: String,
    identity: Identity,
}

impl Kubeconfig {
    /// `None` until Cluster API has written it.
    async fn fetch(work: &Work) -> Result<Option<Self>> {
        let name = SECRET.named(&work.management.namespace, &work.design.kubeconfig_secret());
        let Some(secret) = work.management.api().await?.object(&name).await? else { return Ok(None) };
        let unreadable = || {
            let error = Error::new(ErrorCode::Api, "It holds no kubeconfig under the key `value`.").about(&name);
            error.remedy("Delete it in the management cluster, which then writes another.")
        };
        let bytes = secret["data"]["value"].as_str().and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        let text = Secret::new(bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(unreadable)?);
        let document: Value = serde_saphyr::from_str(text.expose()).map_err(|_| unreadable())?;
        let server = document["clusters"][0]["cluster"]["server"].as_str().filter(|url| url.starts_with("https://"));
        let server = server.ok_or_else(unreadable)?.to_owned();
        Ok(Some(Self { identity: Identity::from_kubeconfig(&text)?, server, text }))
    }
}

/// What planning found.
pub struct Door {
    /// `None` unless the cluster answers.
    pub api: Option<Api>,
    is_saved: bool,
    /// It changes with the cloud controller's release and credentials.
    stamp: String,
    runs_controller: bool,
}

pub async fn observe(work: &Work, account: &Account, warnings: &mut Vec<Error>) -> Result<Door> {
    let stamp = digest_of(&json!([work.design.kubernetes.minor, account.updated_at]));
    let mut door = Door { api: None, is_saved: false, stamp, runs_controller: false };
    let Some(kubeconfig) = Kubeconfig::fetch(work).await? else { return Ok(door) };
    let (saved, server) =
        (work.context.saved_identity(&work.record.id).await?, recorded_server(&work.context, &work.record.id)?);
    door.is_saved = server.as_ref() == Some(&kubeconfig.server)
        && saved.is_some_and(|saved| saved.key() == kubeconfig.identity.key());
    match Api::connect(&kubeconfig.server, &kubeconfig.identity, None).await {
        Ok(api) => {
            let set = ObjectName::new("apps/v1", "DaemonSet", "kube-system", "cloud-controller-manager");
            let metadata = api.object_metadata(&set).await?.unwrap_or_default();
            door.runs_controller = metadata["annotations"][DIGEST] == door.stamp.as_str();
            door.api = Some(api);
        }
        // The edit may be what mends that.
        Err(error) if server.is_some() => {
            warnings.push(error.remedy("Check that `network.allow` admits this computer."))
        }
        Err(_) => {}
    }
    Ok(door)
}

impl Door {
    /// Returns the step's key, as does the next.
    pub fn add_access(&self, graph: &mut Graph, work: &Arc<Work>, after: Vec<String>) -> String {
        let step = step_with(work, work.lane(), "access", "Fetch the kubeconfig", fetch_access);
        let effects = match self.api {
            Some(_) => when(!self.is_saved, Action::Change, "Save the cluster's current credential on this computer"),
            None => when(true, Action::Wait, "Wait for the API, and save its credential on this computer"),
        };
        let key = step.key().to_owned();
        graph.add(
            work.lane(),
            step.deadline(Duration::from_secs(30 * 60)).expect(Duration::from_secs(180)),
            after,
            effects,
        );
        key
    }

    pub fn add_controller(&self, graph: &mut Graph, work: &Arc<Work>, after: Vec<String>) -> String {
        let shared = (work.clone(), self.stamp.clone());
        let step = step_with(&shared, work.lane(), "cloud-controller", "Run the cloud's controller", run_controller);
        let summary = "Run OpenStack's cloud controller, with the account's current credentials in a Secret";
        let key = step.key().to_owned();
        graph.add(work.lane(), step, after, when(!self.runs_controller, Action::Add, summary));
        key
    }

    pub async fn add_dns(&self, graph: &mut Graph, work: &Arc<Work>, machines_change: bool, after: Vec<String>) {
        let is_needed = match &self.api {
            Some(api) if !machines_change => api.why_no_dns().await != Ok(None),
            _ => true,
        };
        let step = step_with(work, work.lane(), "dns", "Wait for cluster DNS", await_dns);
        graph.add(work.lane(), step, after, when(is_needed, Action::Wait, "Wait until cluster DNS is available"));
    }
}

async fn fetch_access(work: Arc<Work>, step: StepContext) -> Result<()> {
    let (name, id) = (work.design.name(), &work.record.id);
    let hindrance = |live: &Live| -> Result<Option<String>> {
        if live.has_reached(name, "controlPlaneInitialized") {
            return Ok(None);
        }
        live.machines().iter().filter(|machine| machine.is_control_plane()).try_for_each(|machine| machine.check())?;
        let cluster = live.get(CLUSTER, name).unwrap_or(&Value::Null);
        Ok(Some(with_reason("the first control plane", cluster, "ControlPlaneInitialized")))
    };
    work.management.until(&step, hindrance).await?;
    let kubeconfig = loop {
        match Kubeconfig::fetch(&work).await? {
            Some(found) => {
                step.redact(found.identity.key());
                let answered = Api::connect(&found.server, &found.identity, None).await;
                match answered {
                    Ok(_) => break found,
                    Err(error) if error.transient => {
                        let why = error.cause.trim_end_matches('.');
                        step.waiting_for(&format!(
                            "{}, which `network.allow` must open to this computer ({why})",
                            found.server
                        ));
                    }
                    Err(error) => return Err(error),
                }
            }
            None => step.waiting_for("Cluster API to write the kubeconfig"),
        }
        tokio::time::sleep(POLL).await;
    };
    let Kubeconfig { text, server, identity } = kubeconfig;
    work.context.save_identity(id, text).await?;
    work.context.store.set_expiry(id, identity.expires_at())?;
    step.log(&format!("The API is at {server}."));
    work.context
        .store
        .record_resource(id, &Resource { kind: SERVER.into(), name: String::new(), detail: server.into() })
}

async fn run_controller((work, stamp): (Arc<Work>, String), step: StepContext) -> Result<()> {
    let (design, live) = (&work.design, work.management.live().await?);
    let network = live.get(OPENSTACK_CLUSTER, design.name()).unwrap_or(&Value::Null);
    let subnet = network["status"]["network"]["subnets"][0]["id"].as_str().ok_or_else(|| {
        Error::new(ErrorCode::Api, "The OpenStack provider has not named the machines' subnet yet.").transient()
    })?;
    let frontage = &design.resolved.frontage;
    let external_network = frontage.external_network.as_deref();
    let balancers = Balancers { provider: &frontage.balancer_provider, subnet, external_network };
    let controller = controller::configured(&work.project, &design.site, Some(balancers), design.kubernetes);
    controller.files.values().for_each(|file| step.redact(file));
    let mut objects = cloud::controller_objects(&controller, &stamp);
    if let Some(last) = objects.last_mut() {
        last["metadata"]["annotations"][DIGEST] = stamp.into();
    }
    let api = work.context.connect(&work.record).await?;
    for object in &objects {
        api.put_object(object, "").await?;
    }
    step.log(&format!("It runs {}.", controller.image));
    Ok(())
}

async fn await_dns(work: Arc<Work>, step: StepContext) -> Result<()> {
    let api = work.context.connect(&work.record).await?;
    while let Some(why) = api.why_no_dns().await? {
        step.waiting_for(&format!("cluster DNS ({why})"));
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
