//! Lets other programs at a cluster: kubeconfigs, tunnels and kubectl.

use std::{
    ffi::OsString,
    io::Write,
    path::{Path, PathBuf},
};

use slipway_cluster::{Api, merge_kubeconfig, write_private};
use slipway_model::*;
use tempfile::NamedTempFile;

use crate::{App, locked};

pub const EXEC_CREDENTIAL_VARIABLE: &str = "SLIPWAY_EXEC_CREDENTIAL";

/// What a kubectl on this computer needs, for as long as this lives. The key is in no file and no argument.
pub struct LocalKubectl {
    kubeconfig: NamedTempFile,
    credential: Secret,
    _route: Api,
}

impl LocalKubectl {
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        vec![
            ("KUBECONFIG".into(), self.kubeconfig.path().into()),
            (EXEC_CREDENTIAL_VARIABLE.into(), self.credential.expose().into()),
        ]
    }
}

impl App {
    pub async fn access(&self, name: String) -> Result<Access> {
        let (record, backend) = self.record(&name)?;
        backend.access(&self.context, &record).await
    }

    pub async fn kubeconfig(&self, name: &str) -> Result<(Access, Secret)> {
        let access = self.access(name.into()).await?;
        let text = self.context.identity(&self.record(name)?.0).await?.kubeconfig(&access)?;
        Ok((access, text))
    }

    pub async fn export_kubeconfig(&self, name: &str, path: &Path) -> Result<Access> {
        let (access, text) = self.kubeconfig(name).await?;
        write_private(path, text.expose()).map(|()| access)
    }

    pub async fn merge_kubeconfig(&self, name: String) -> Result<MergedKubeconfig> {
        let identity = self.context.identity(&self.record(&name)?.0).await?;
        merge_kubeconfig(&self.kubeconfig_path(), &identity, self.access(name).await?)
    }

    /// The file that kubectl writes to: the first in `KUBECONFIG` that exists, else its last, else the default.
    pub(crate) fn kubeconfig_path(&self) -> PathBuf {
        let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
        let listed: Vec<_> = std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()).collect();
        let chosen = listed.iter().find(|path| path.exists()).or(listed.last()).cloned();
        chosen.unwrap_or_else(|| self.shared.environment.home.clone().unwrap_or_default().join(".kube").join("config"))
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

    /// Runs on the control plane, as its administrator.
    pub async fn kubectl(&self, name: String, arguments: Vec<String>) -> Result<CommandOutput> {
        let (record, backend) = self.record(&name)?;
        backend.kubectl(&self.context, &record, &arguments).await
    }

    pub async fn run_kubectl(&self, name: String, line: String) -> Result<CommandOutput> {
        let words = shlex::split(&line).ok_or_else(|| Error::bad_input("A quote is not closed."))?;
        let typed_the_program = words.first().is_some_and(|word| word == "kubectl");
        self.kubectl(name, words.into_iter().skip(typed_the_program.into()).collect()).await
    }

    /// `helper` is a command that prints [`EXEC_CREDENTIAL_VARIABLE`].
    pub async fn local_kubectl(&self, name: &str, helper: &[String]) -> Result<LocalKubectl> {
        let (record, backend) = self.record(name)?;
        let identity = self.context.identity(&record).await?;
        let api = backend.connect(&self.context, &record).await?;
        let mut kubeconfig = NamedTempFile::new().map_err(Error::internal)?;
        kubeconfig
            .write_all(identity.exec_kubeconfig(name, api.server(), helper).as_bytes())
            .map_err(Error::internal)?;
        Ok(LocalKubectl { kubeconfig, credential: identity.exec_credential()?, _route: api })
    }
}
