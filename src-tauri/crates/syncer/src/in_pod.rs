//! `slipway sync --config FOLDER`: the syncer as a pod of the host.

use std::{env, fs, io, path::Path, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use slipway_cluster::{
    Api,
    kubeconfig::{Connection, Document, SignIn, contexts},
};
use slipway_model::{Error, ErrorCode, Result};
use tokio::{
    signal,
    time::{sleep, timeout},
};

use crate::{
    KUBECONFIG_FILE, SETTINGS_FILE, Settings, Syncer,
    kubelet::Port,
    watching::{OnLoss, PAUSE_AFTER_LOSS},
    working::work,
};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
pub const REMEDY: &str = "Apply the nested cluster's profile again, which writes the syncer's files.";

/// As the host's pod: with its service account, the files in `folder`, and the kubelets' port. It ends on SIGTERM.
///
/// Where `KUBECONFIG` names a file, that leads to the host instead.
pub async fn run_in_pod(folder: &Path) -> Result<()> {
    log_to_stderr();
    tokio::select! {
        ended = serve(folder) => ended,
        _ = signal::ctrl_c() => Ok(()),
        () = terminated() => Ok(()),
    }
}

async fn serve(folder: &Path) -> Result<()> {
    let file = folder.join(SETTINGS_FILE);
    let settings: Settings = serde_json::from_slice(&read(&file)?).map_err(|error| {
        Error::bad_input(format!("These are not the syncer's settings: {error}.")).about(file.display()).remedy(REMEDY)
    })?;
    let port = settings.kubelet_host.as_deref().map(|host| Port::new(folder, host)).transpose()?;
    let tenant = only_context(&folder.join(KUBECONFIG_FILE))?;
    let host = match env::var_os("KUBECONFIG").filter(|path| !path.is_empty()) {
        Some(path) => only_context(Path::new(&path))?,
        None => own_cluster()?,
    };
    let (host, tenant) = tokio::try_join!(connect(host), connect(tenant))?;
    let syncer = Arc::new(Syncer::new(settings, host.client(), tenant.client()));
    let serving = async {
        syncer.until_listed().await;
        tracing::info!("both clusters are listed, and copies go to the namespace {}", syncer.settings.namespace);
        match port {
            Some(port) => port.serve(syncer.clone()).await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        error = work(&syncer, OnLoss::Wait) => Err(error),
        error = serving => Err(error),
    }
}

pub fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).map_err(|error| {
        Error::bad_input(format!("The file cannot be read: {error}.")).about(file.display()).remedy(REMEDY)
    })
}

fn only_context(file: &Path) -> Result<Connection> {
    let documents = [Document::read(file)?];
    let mut found = contexts(&documents);
    match found.pop() {
        Some(only) if found.is_empty() => only.connection.map_err(|error| error.about(file.display())),
        _ => Err(Error::bad_input("The syncer needs a kubeconfig with exactly one context.")
            .about(file.display())
            .remedy("Make one with `kubectl config view --minify --flatten`.")),
    }
}

fn own_cluster() -> Result<Connection> {
    let (Ok(host), Ok(port)) = (env::var("KUBERNETES_SERVICE_HOST"), env::var("KUBERNETES_SERVICE_PORT")) else {
        return Err(Error::bad_input("This is not a pod, so the host's API is not known.")
            .remedy("Run `slipway sync NAME`, or name the host's kubeconfig in KUBECONFIG."));
    };
    let server = if host.contains(':') { format!("https://[{host}]:{port}") } else { format!("https://{host}:{port}") };
    let authority = BASE64_STANDARD.encode(read(&Path::new(SERVICE_ACCOUNT).join("ca.crt"))?);
    // The file, since the kubelet replaces the token in it.
    let user = json!({"tokenFile": format!("{SERVICE_ACCOUNT}/token")});
    let connection = json!({"cluster": {"server": server, "certificate-authority-data": authority}, "user": user});
    serde_json::from_value(connection).map_err(Error::internal)
}

/// The tenant's API starts beside this pod. Exiting would bring the kubelet's back-off, which is far slower.
async fn connect(connection: Connection) -> Result<Api> {
    let (sign_in, mut last_told) = (SignIn::new(connection, None), String::new());
    // Packets to a Service that is not routed yet are dropped, so the first tries are short.
    let mut patience = 2 * PAUSE_AFTER_LOSS;
    loop {
        match timeout(patience, Api::connect_imported(&sign_in)).await {
            Ok(Ok(api)) => return Ok(api),
            Ok(Err(error)) if error.code == ErrorCode::BadInput => return Err(error),
            Ok(Err(error)) => {
                if error.cause != last_told {
                    tracing::info!("waiting for {}: {}", sign_in.connection().server(), error.cause);
                    last_told = error.cause;
                }
                sleep(PAUSE_AFTER_LOSS).await;
            }
            Err(_) => patience += PAUSE_AFTER_LOSS,
        }
    }
}

/// Slipway's own events only: libraries' traces can hold what they send.
fn log_to_stderr() {
    use tracing_subscriber::{filter::Targets, prelude::*};
    let ours = Targets::new().with_target("slipway", tracing::Level::INFO);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let _ = tracing_subscriber::registry().with(lines.with_filter(ours)).try_init();
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signals) = signal::unix::signal(signal::unix::SignalKind::terminate()) {
        signals.recv().await;
        return;
    }
    std::future::pending().await
}
