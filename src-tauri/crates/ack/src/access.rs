//! The way in to the cluster: ACK's kubeconfig, which is only ever kept sealed, and waiting for DNS.

use std::sync::Arc;

use serde_json::Value;
use slipway_backends::graph::{Effects, when};
use slipway_clouds::alibaba::Cluster;
use slipway_cluster::{Api, Identity, ObjectName};
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::now;

use crate::job::{Job, Pause};

const FETCH_EARLY: Millis = 30 * 24 * 3600 * 1000;

/// The API, if the saved credential opens it, and what [`fetch`] has to do.
pub async fn observe(
    job: &Job,
    cluster: Option<&Cluster>,
    warnings: &mut Vec<Error>,
) -> Result<(Option<Api>, Effects)> {
    let anew = || when(true, Action::Change, "Fetch the cluster's kubeconfig anew");
    let Some((cluster, server)) = cluster.zip(job.line()?.server) else {
        return Ok((None, when(true, Action::Wait, "Fetch the kubeconfig, and keep it sealed on this computer")));
    };
    let Some(identity) = job.context.saved_identity(&job.record.id).await? else { return Ok((None, anew())) };
    let current = if job.is_private() { &cluster.private_server } else { &cluster.public_server };
    match Api::connect(&server, &identity, None).await {
        Ok(api) if identity.expires_at().is_some_and(|at| at < now() + FETCH_EARLY) => Ok((Some(api), anew())),
        Ok(api) => Ok((Some(api), Vec::new())),
        Err(error) => {
            // A new kubeconfig mends a refusal, or an address that has changed.
            if error.code == ErrorCode::Unreachable && current.as_ref().is_none_or(|current| *current == server) {
                warnings.push(error);
            }
            Ok((None, anew()))
        }
    }
}

pub async fn fetch(job: Arc<Job>, step: StepContext) -> Result<()> {
    let cluster = job.running(&step).await?;
    let text = job.client.kubeconfig(&job.region, &cluster.id, job.is_private()).await?;
    let identity = Identity::from_kubeconfig(&text)?;
    step.redact(identity.key());
    let server = server_in(&text)?;
    // The first is of use even if this computer has no way to the API. A later one must work before it replaces it.
    let is_first = job.line()?.server.is_none();
    if is_first {
        keep(&job, &text, &identity, &server).await?;
    }
    let mut pause = Pause::default();
    while let Err(error) = Api::connect(&server, &identity, None).await.map(drop) {
        if matches!(error.code, ErrorCode::Unauthorised | ErrorCode::Forbidden) {
            let remedy = "In ACK's console, under Authorizations, make the account's RAM user an administrator of the \
                          cluster. Then resume.";
            return Err(error.remedy(remedy));
        }
        if !error.transient {
            return Err(error);
        }
        let hint = if job.is_private() { ", which only the VPC and what is connected to it can reach" } else { "" };
        step.waiting_for(&format!("{server}{hint} ({})", error.cause.trim_end_matches('.')));
        pause.wait().await;
    }
    step.log(&format!("The API is at {server}."));
    if is_first { Ok(()) } else { keep(&job, &text, &identity, &server).await }
}

fn server_in(kubeconfig: &Secret) -> Result<String> {
    // The parser's own message would quote the key.
    let document: Value = serde_saphyr::from_str(kubeconfig.expose()).unwrap_or_default();
    let server = document["clusters"][0]["cluster"]["server"].as_str().filter(|url| url.starts_with("https://"));
    server
        .map(String::from)
        .ok_or_else(|| Error::new(ErrorCode::Cloud, "ACK's kubeconfig names no server.").transient())
}

async fn keep(job: &Job, text: &Secret, identity: &Identity, server: &str) -> Result<()> {
    job.context.save_identity(&job.record.id, text.clone()).await?;
    job.context.store.set_expiry(&job.record.id, identity.expires_at())?;
    job.amend(|line| line.server = Some(server.into()))
}

/// Where ACK hosts CoreDNS there is only its Service, and an adopted cluster may have been made without either.
pub async fn why_no_dns(job: &Job, api: &Api) -> Result<Option<String>> {
    if api.object(&ObjectName::new("apps/v1", "Deployment", "kube-system", "coredns")).await?.is_some() {
        return api.why_no_dns().await;
    }
    let is_hosted = api.object(&ObjectName::new("v1", "Service", "kube-system", "kube-dns")).await?.is_some();
    Ok((!is_hosted && !job.line()?.is_adopted).then(|| "ACK has not installed CoreDNS".into()))
}

pub async fn await_dns(job: Arc<Job>, step: StepContext) -> Result<()> {
    let (api, mut pause) = (job.context.connect(&job.record).await?, Pause::default());
    while let Some(why) = why_no_dns(&job, &api).await? {
        step.waiting_for(&format!("cluster DNS ({why})"));
        pause.wait().await;
    }
    Ok(())
}
