//! Lets other programs at a cluster: kubeconfigs, tunnels and kubectl.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use slipway_backends::{addons, imported};
use slipway_cluster::{Api, KubectlEnvironment, merge_kubeconfig, write_private};
use slipway_model::*;

use crate::{App, locked};

/// What a kubectl on this computer needs, for as long as this lives.
pub struct LocalKubectl {
    environment: KubectlEnvironment,
    _route: Option<Api>,
}

impl LocalKubectl {
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        self.environment.variables()
    }
}

impl App {
    pub async fn access(&self, name: String) -> Result<Access> {
        let (record, backend) = self.record(&name)?;
        backend.access(&self.context, &record).await
    }

    pub async fn kubeconfig(&self, name: &str) -> Result<(Access, Secret)> {
        let access = self.access(name.into()).await?;
        let text = self.context.exportable(&self.record(name)?.0).await?.kubeconfig(&access)?;
        Ok((access, text))
    }

    pub async fn export_kubeconfig(&self, name: &str, path: &Path) -> Result<Access> {
        let (access, text) = self.kubeconfig(name).await?;
        write_private(path, text.expose()).map(|()| access)
    }

    pub async fn merge_kubeconfig(&self, name: String) -> Result<MergedKubeconfig> {
        let ours = self.context.exportable(&self.record(&name)?.0).await?;
        let (path, access) = (self.kubeconfig_path(), self.access(name).await?);
        let mut others = self.usual_kubeconfigs();
        others.retain(|other| *other != path);
        tokio::task::spawn_blocking(move || merge_kubeconfig(&path, &others, &*ours, access))
            .await
            .map_err(Error::internal)?
    }

    /// The file that kubectl writes to: the first in `KUBECONFIG` that exists, else its last, else the default.
    pub(crate) fn kubeconfig_path(&self) -> PathBuf {
        let listed = self.usual_kubeconfigs();
        listed.iter().find(|path| path.exists()).or(listed.last()).cloned().unwrap_or_default()
    }

    pub async fn open_tunnel(&self, name: String) -> Result<Access> {
        if let Some((access, _)) = locked(&self.shared.tunnels).get(&name) {
            return Ok(access.clone());
        }
        let (record, backend) = self.record(&name)?;
        let (access, tunnel) = backend.tunnel(&self.context, &record).await?;
        locked(&self.shared.tunnels).insert(name, (access.clone(), tunnel));
        Ok(access)
    }

    pub async fn close_tunnel(&self, name: String) -> Result<()> {
        locked(&self.shared.tunnels).remove(&name);
        Ok(())
    }

    pub async fn tunnels(&self) -> Result<Vec<String>> {
        Ok(locked(&self.shared.tunnels).keys().cloned().collect())
    }

    /// Runs on the control plane, as its administrator; for an imported cluster, on this computer.
    pub async fn kubectl(&self, name: String, arguments: Vec<String>) -> Result<CommandOutput> {
        let (record, backend) = self.record(&name)?;
        backend.kubectl(&self.context, &record, &arguments).await
    }

    pub async fn run_kubectl(&self, name: String, line: String) -> Result<CommandOutput> {
        let words = shlex::split(&line).ok_or_else(|| Error::bad_input("A quote is not closed."))?;
        let typed_the_program = words.first().is_some_and(|word| word == "kubectl");
        self.kubectl(name, words.into_iter().skip(typed_the_program.into()).collect()).await
    }

    /// `helper` is a command that prints [`crate::EXEC_CREDENTIAL_VARIABLE`].
    pub async fn local_kubectl(&self, name: &str, helper: &[String]) -> Result<LocalKubectl> {
        let (record, backend) = self.record(name)?;
        if record.profile.backend() == BackendKind::Imported {
            let environment = imported::kubectl_environment(&self.context, &record, helper).await?;
            return Ok(LocalKubectl { environment, _route: None });
        }
        let api = backend.connect(&self.context, &record).await?;
        let environment = addons::kubectl_environment(&self.context, &record, &api, helper).await?;
        Ok(LocalKubectl { environment, _route: Some(api) })
    }
}
