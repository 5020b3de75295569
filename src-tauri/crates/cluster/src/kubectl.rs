//! What a kubectl on this computer needs, for as long as this lives. No secret is in a file or an argument.

use std::{ffi::OsString, io::Write};

use slipway_model::{Error, Result, Secret};
use tempfile::NamedTempFile;

pub const EXEC_CREDENTIAL_VARIABLE: &str = "SLIPWAY_EXEC_CREDENTIAL";

/// A command that prints that variable, with no program but the system's.
pub fn credential_printer() -> Vec<String> {
    let line = match cfg!(windows) {
        true => format!("powershell -NoProfile -Command $env:{EXEC_CREDENTIAL_VARIABLE}"),
        false => format!("printenv {EXEC_CREDENTIAL_VARIABLE}"),
    };
    line.split(' ').map(str::to_owned).collect()
}

pub struct KubectlEnvironment {
    kubeconfig: NamedTempFile,
    credential: Secret,
    proxy: Option<Secret>,
    is_direct: bool,
}

impl KubectlEnvironment {
    /// `kubeconfig` has a plugin that prints [`EXEC_CREDENTIAL_VARIABLE`].
    pub fn new(kubeconfig: &str, credential: Secret, proxy: Option<Secret>) -> Result<Self> {
        let mut file = NamedTempFile::new().map_err(Error::internal)?;
        file.write_all(kubeconfig.as_bytes()).map_err(Error::internal)?;
        Ok(Self { kubeconfig: file, credential, proxy, is_direct: false })
    }

    /// A proxy that the shell names is for the internet, and would not find a node or a local port.
    pub fn without_proxy(self) -> Self {
        Self { is_direct: true, ..self }
    }

    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let mut variables = vec![
            ("KUBECONFIG", self.kubeconfig.path().into()),
            (EXEC_CREDENTIAL_VARIABLE, self.credential.expose().into()),
        ];
        if let Some(proxy) = &self.proxy {
            variables.extend(["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, proxy.expose().into())));
            variables.extend(["NO_PROXY", "no_proxy"].map(|name| (name, OsString::new())));
        }
        if self.is_direct {
            variables.extend(["NO_PROXY", "no_proxy"].map(|name| (name, "*".into())));
        }
        variables
    }
}
