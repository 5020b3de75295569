//! Getting at a cluster's API: `kubeconfig`, `tunnel` and `kubectl`.

use std::{
    env,
    path::{Path, PathBuf},
    process::{ExitCode, ExitStatus, Stdio},
};

use serde_json::json;
use slipway_model::{Access, CommandOutput, Error, ErrorCode, Result};
use tokio::{process::Command, signal::ctrl_c};

use super::{Cli, path_text};
use crate::{
    arguments::AccessCommand,
    output::{note, print, print_to_stderr},
};

impl Cli {
    pub async fn access(&self, command: AccessCommand) -> Result<ExitCode> {
        match command {
            AccessCommand::Import { files, context, plugin } => self.import(&files, &context, plugin.as_deref()).await,
            AccessCommand::Kubeconfig { name, merge: true, .. } => self.merge_kubeconfig(&name).await,
            AccessCommand::Kubeconfig { name, to: Some(file), .. } => self.export_kubeconfig(&name, &file).await,
            AccessCommand::Kubeconfig { name, .. } => self.print_kubeconfig(&name).await,
            AccessCommand::Tunnel { name } => self.tunnel(&name).await,
            AccessCommand::Kubectl { name, arguments } => self.kubectl(&name, &arguments).await,
        }
    }

    pub async fn print_kubeconfig(&self, name: &str) -> Result<ExitCode> {
        let (access, kubeconfig) = self.asker.call(async || self.app.kubeconfig(name).await).await?;
        mention_tunnel(name, &access);
        let mut document = json!(access);
        document["kubeconfig"] = kubeconfig.expose().into();
        self.output.result(&document, || kubeconfig.expose().to_owned())
    }

    pub async fn export_kubeconfig(&self, name: &str, file: &Path) -> Result<ExitCode> {
        let access = self.asker.call(async || self.app.export_kubeconfig(name, file).await).await?;
        mention_tunnel(name, &access);
        let mut document = json!(access);
        document["path"] = file.to_string_lossy().into();
        self.output.result(&document, || format!("Wrote {}.", file.display()))
    }

    pub async fn merge_kubeconfig(&self, name: &str) -> Result<ExitCode> {
        let merged = self.asker.call(async || self.app.merge_kubeconfig(name.to_owned()).await).await?;
        mention_tunnel(name, &merged.access);
        self.output.result(&merged, || {
            let backup =
                merged.backup.as_ref().map(|path| format!(" The file as it was is in {path}.")).unwrap_or_default();
            format!("Merged the context {} into {}.{backup}", merged.access.context, merged.path)
        })
    }

    pub async fn tunnel(&self, name: &str) -> Result<ExitCode> {
        let access = self.asker.call(async || self.app.open_tunnel(name.to_owned()).await).await?;
        self.output.result(&access, || access.server.clone())?;
        note(&format!("Holding the tunnel to {name}. Press Ctrl-C to close it."));
        tokio::select! {
            _ = ctrl_c() => {}
            () = terminated() => {}
        }
        self.app.close_tunnel(name.to_owned()).await?;
        Ok(ExitCode::SUCCESS)
    }

    pub async fn kubectl(&self, name: &str, arguments: &[String]) -> Result<ExitCode> {
        let ran = match kubectl_on_path() {
            Some(program) => self.run_here(&program, name, arguments).await?,
            None => self.asker.call(async || self.app.kubectl(name.to_owned(), arguments.to_vec()).await).await?,
        };
        if self.output.json {
            self.output.result(&ran, String::new)?;
        } else {
            print(&ran.stdout)?;
            print_to_stderr(&ran.stderr);
        }
        Ok(u8::try_from(ran.status).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    /// kubectl has this process's streams, unless its output is wanted as JSON.
    async fn run_here(&self, program: &Path, name: &str, arguments: &[String]) -> Result<CommandOutput> {
        let helper = [path_text(&env::current_exe().map_err(Error::internal)?)?, "exec-credential".to_owned()];
        let local = self.asker.call(async || self.app.local_kubectl(name, &helper).await).await?;
        let unusable = |error| {
            Error::new(ErrorCode::Command, format!("It could not be run: {error}."))
                .about(program.display())
                .remedy("Repair it, or take it off PATH.")
        };
        let stream = || if self.output.json { Stdio::piped() } else { Stdio::inherit() };
        let mut command = Command::new(program);
        command.args(arguments).envs(local.environment()).stdout(stream()).stderr(stream()).kill_on_drop(true);
        // The terminal sends Ctrl-C to kubectl too. This process stays, so that the tunnel lasts until kubectl has ended.
        let outlast_interrupts = async { while ctrl_c().await.is_ok() {} };
        let ended = tokio::select! {
            biased;
            () = outlast_interrupts => return Err(Error::internal("Ctrl-C cannot be listened for.")),
            () = terminated() => return Err(Error::new(ErrorCode::Cancelled, "kubectl was stopped.")),
            ended = async { command.spawn()?.wait_with_output().await } => ended.map_err(unusable)?,
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(CommandOutput {
            status: status_number(ended.status),
            stdout: text(&ended.stdout),
            stderr: text(&ended.stderr),
        })
    }
}

/// kubectl runs this for its credentials, which so reach it without touching a file or an argument list.
pub fn exec_credential() -> Result<ExitCode> {
    let credential = env::var(slipway_app::EXEC_CREDENTIAL_VARIABLE).map_err(|_| {
        Error::bad_input("This command is only for kubectl to call.").remedy("Run `slipway kubectl NAME -- ARGUMENTS`.")
    })?;
    print(&credential).map(|()| ExitCode::SUCCESS)
}

fn mention_tunnel(name: &str, access: &Access) {
    if access.through_tunnel {
        note(&format!(
            "This API is reached through a tunnel: the kubeconfig works while `slipway tunnel {name}` runs."
        ));
    }
}

fn kubectl_on_path() -> Option<PathBuf> {
    let file = format!("kubectl{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH")?;
    // kubectl is given the cluster's credentials, so one that merely lies in the current folder does not count.
    env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}

/// As a shell reports it.
fn status_number(status: ExitStatus) -> u32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u32;
    }
    status.code().map_or(1, |code| code as u32)
}

pub(super) async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}
