//! `pause`, `wake`, `share` and `sync`.

use std::{path::Path, process::ExitCode};

use serde_json::json;
use slipway_app::SyncerImage;
use slipway_model::{Grant, Result, Task};
use tokio::signal::ctrl_c;

use super::{Cli, access::terminated};
use crate::{
    arguments::{Options, SyncArguments, TenantCommand},
    output::{Output, note},
};

impl Cli {
    pub async fn tenant(&self, command: TenantCommand) -> Result<ExitCode> {
        let (name, task) = match command {
            TenantCommand::Pause { name } => (name, Task::Pause),
            TenantCommand::Wake { name } => (name, Task::Wake),
            TenantCommand::Share { name, user, days, to } => {
                return self.share(&name, &Grant { user, days }, to.as_deref()).await;
            }
        };
        let prepare = async || self.app.prepare_task(&name, task.clone()).await;
        self.carry_out(prepare, |prepared| !prepared.plan().changes.is_empty()).await
    }

    async fn share(&self, name: &str, grant: &Grant, to: Option<&Path>) -> Result<ExitCode> {
        if let Some(file) = to {
            let access = self.asker.call(async || self.app.export_issued_kubeconfig(name, grant, file).await).await?;
            let mut document = json!(access);
            document["path"] = file.to_string_lossy().into();
            return self.output.result(&document, || format!("Wrote {}.", file.display()));
        }
        let (access, kubeconfig) = self.asker.call(async || self.app.issue_kubeconfig(name, grant).await).await?;
        let mut document = json!(access);
        document["kubeconfig"] = kubeconfig.expose().into();
        self.output.result(&document, || kubeconfig.expose().to_owned())
    }
}

/// Only a cluster's name opens the data folder, which a pod does not have.
pub async fn sync(arguments: SyncArguments, options: Options, output: Output) -> Result<ExitCode> {
    if let Some(folder) = arguments.config {
        return slipway_app::sync_in_pod(&folder).await.map(|()| ExitCode::SUCCESS);
    }
    if let Some(file) = arguments.write_image {
        let image = SyncerImage::own()?;
        image.write(&file)?;
        return output.result(&image, || format!("Wrote {} to {}.", image.reference, file.display()));
    }
    let (cli, name) = (Cli::open(options, output)?, arguments.name.unwrap_or_default());
    note("Pods sync for as long as this runs. Press Ctrl-C to stop.");
    tokio::select! {
        ended = cli.asker.call(async || cli.app.sync(&name).await) => match ended? {},
        _ = ctrl_c() => Ok(ExitCode::SUCCESS),
        () = terminated() => Ok(ExitCode::SUCCESS),
    }
}
