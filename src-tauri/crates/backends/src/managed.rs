//! Clusters that a cloud runs. Slipway keeps no credential for one, and makes tokens from its account's.

use std::{env, sync::Arc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use slipway_cluster::kubeconfig::{Connection, Mint, SignIn, Token};
use slipway_model::*;

use crate::Context;

const ENDPOINT: &str = "api-endpoint";

#[async_trait]
pub trait ManagedService: Send + Sync {
    /// All in the region, whoever made them. `known_as` is the caller's to fill in.
    async fn clusters(&self, context: &Context, account: &Account, region: &str) -> Result<Vec<ListedCluster>>;
    async fn token(&self, context: &Context, endpoint: &ApiEndpoint) -> Result<Token>;
}

/// A line of the ledger, and not part of the record, so that steps planned before the API existed find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiEndpoint {
    /// Whose [`ManagedService`] makes its tokens.
    pub backend: BackendKind,
    /// The account's id.
    pub account: String,
    pub region: String,
    /// The service's name for the cluster.
    pub name: String,
    pub server: String,
    /// Base64 of PEM.
    pub authority: String,
}

impl ApiEndpoint {
    pub fn of(context: &Context, cluster_id: &str) -> Result<Option<Self>> {
        let line = context.store.resource(cluster_id, ENDPOINT, ENDPOINT)?;
        line.map(|line| serde_json::from_value(line.detail).map_err(Error::internal)).transpose()
    }

    pub fn save(&self, context: &Context, cluster_id: &str) -> Result<()> {
        let line = Resource { kind: ENDPOINT.into(), name: ENDPOINT.into(), detail: json!(self) };
        context.store.record_resource(cluster_id, &line)
    }

    /// For other programs, which get their tokens from `slipway token`.
    pub fn connection(&self, context: &Context, record: &ClusterRecord) -> Result<Connection> {
        let command = [command_line_program(), "token".into(), record.profile.name.clone()];
        let home = std::path::absolute(context.store.folder()).map_err(Error::internal)?;
        Connection::through_plugin(
            &self.server,
            &self.authority,
            &command,
            &[("SLIPWAY_HOME", &home.to_string_lossy())],
        )
    }

    /// For this process, which runs no plugin.
    pub fn sign_in(&self, context: &Context, record: &ClusterRecord) -> Result<SignIn> {
        let shared = Arc::new((context.clone(), self.clone()));
        let mint: Mint = Arc::new(move || {
            let shared = shared.clone();
            Box::pin(async move { shared.1.token(&shared.0).await })
        });
        Ok(SignIn::minting(self.connection(context, record)?, mint))
    }

    pub async fn token(&self, context: &Context) -> Result<Token> {
        context.service(self.backend)?.token(context, self).await
    }
}

/// It is installed beside the window's program. An AppImage is mounted somewhere else at each start.
fn command_line_program() -> String {
    let beside = env::current_exe().map(|own| own.with_file_name(format!("slipway{}", env::consts::EXE_SUFFIX)));
    let lasting = beside.ok().filter(|path| path.is_file() && env::var_os("APPIMAGE").is_none());
    lasting.map_or("slipway".into(), |path| path.display().to_string())
}

impl Context {
    pub fn service(&self, kind: BackendKind) -> Result<&'static dyn ManagedService> {
        self.backend(kind)?.service().ok_or_else(|| {
            Error::new(ErrorCode::Unsupported, format!("No cloud runs the {kind} backend's clusters as a service."))
        })
    }
}
