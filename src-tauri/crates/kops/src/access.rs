//! Slipway's way in to the cluster's API.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use slipway_backends::Context;
use slipway_cluster::{Api, Identity};
use slipway_model::*;

use crate::{job::Runner, kops::Kops};

const LINE: &str = "kops-api";
const ASK_AGAIN: Duration = Duration::from_secs(5);

pub fn server(context: &Context, cluster_id: &str) -> Result<Option<String>> {
    let line = context.store.resource(cluster_id, LINE, "server")?;
    Ok(line.and_then(|line| line.detail.as_str().map(str::to_owned)))
}

/// The client, or why there is none. A question, such as the vault's passphrase, is no outage.
pub async fn connect(context: &Context, record: &ClusterRecord) -> Result<Result<Api>> {
    match context.connect(record).await {
        Err(error) if error.question.is_some() || error.code == ErrorCode::SecretsUnavailable => Err(error),
        reached => Ok(reached),
    }
}

/// The credential is saved only once the API has taken it, so a cluster that has one has run.
pub async fn sign_in(runner: Runner, (): ()) -> Result<()> {
    let (kops, context, id) = (Kops::new(&runner)?, &runner.job.context, &runner.job.record.id);
    let endpoint = kops.endpoint().await?;
    let (certificate, key) = kops.credential().await?;
    let key = Secret::new(BASE64_STANDARD.encode(key.expose()));
    runner.redact(&key);
    let user = json!({"client-certificate-data": BASE64_STANDARD.encode(certificate), "client-key-data": key.expose()});
    let kubeconfig = Secret::new(json!({"clusters": [{"cluster": endpoint}], "users": [{"user": user}]}).to_string());
    let identity = Identity::from_kubeconfig(&kubeconfig)?;
    // kOps falls back on this name, which no DNS has, while AWS does not list the balancer.
    let unlisted = format!("https://api.{}", runner.job.resolved.name);
    let Some(server) = endpoint["server"].as_str().filter(|server| *server != unlisted) else {
        return Err(Error::new(ErrorCode::NotFound, "kOps does not find the API's balancer.")
            .remedy("Resume, which makes it if it is missing.")
            .transient());
    };
    loop {
        match Api::connect(server, &identity, None).await {
            Ok(_) => break,
            Err(error) if error.transient => runner.waiting_for(&format!("{server} to answer: {}", error.cause)),
            Err(error) => return Err(error),
        }
        tokio::time::sleep(ASK_AGAIN).await;
    }
    context.store.record_resource(id, &Resource { kind: LINE.into(), name: "server".into(), detail: server.into() })?;
    context.save_identity(id, kubeconfig).await?;
    identity.expires_at().map_or(Ok(()), |expiry| context.store.note_expiry(id, expiry))
}
