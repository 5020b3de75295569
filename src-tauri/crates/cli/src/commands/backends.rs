//! `backends`, `cloud-cluster`, `refresh`, `unlock` and `token`.

use std::process::ExitCode;

use slipway_model::{Result, Task};

use super::Cli;
use crate::{
    arguments::{BackendCommand, CloudClusterCommand},
    output::print,
    progress::waiting,
    text,
};

impl Cli {
    pub async fn backend(&self, command: BackendCommand) -> Result<ExitCode> {
        match command {
            BackendCommand::Backends => self.listing(&self.app.backends().await?, text::backends, ""),
            BackendCommand::CloudCluster(command) => self.cloud_cluster(command).await,
            BackendCommand::Refresh { name } => {
                let prepare = async || self.app.prepare_task(&name, Task::Refresh).await;
                self.carry_out(prepare, |prepared| !prepared.plan().changes.is_empty()).await
            }
            BackendCommand::Unlock { name } => {
                let prepare = async || self.app.prepare_task(&name, Task::Unlock).await;
                self.carry_out(prepare, |prepared| !prepared.plan().changes.is_empty()).await
            }
            // kubectl gives its plugin no terminal, so nothing is asked.
            BackendCommand::Token { name } => {
                print(self.app.exec_token(&name).await?.expose()).map(|()| ExitCode::SUCCESS)
            }
        }
    }

    async fn cloud_cluster(&self, command: CloudClusterCommand) -> Result<ExitCode> {
        match command {
            CloudClusterCommand::List { account, region } => {
                let look = async || waiting("Asking", self.app.account_clusters(account.clone(), region.clone())).await;
                let found = self.asker.call(look).await?;
                self.output.result(&found, || text::account_clusters(&found))
            }
            CloudClusterCommand::Import { account, cluster, region, name } => {
                let import = async || {
                    let adding = self.app.import_listed(account.clone(), region.clone(), cluster.clone(), name.clone());
                    waiting("Importing", adding).await
                };
                let added = self.asker.call(import).await?;
                self.output.result(&added, || format!("Slipway knows the cluster as {}.", text::plain(&added.name)))
            }
        }
    }
}
