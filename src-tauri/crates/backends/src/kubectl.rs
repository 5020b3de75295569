//! The kubectl on this computer, for a cluster whose machines Slipway cannot log in to.

use std::{env, time::Duration};

use slipway_cluster::{
    credential_printer,
    kubeconfig::{Program, find_program},
};
use slipway_model::*;

use crate::{Context, addons};

const DEADLINE: Duration = Duration::from_secs(60);

pub async fn run_here(context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
    let program = find_program("kubectl", env::home_dir().as_deref()).await.ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "This cluster needs a kubectl on this computer, and none was found.")
            .remedy("Install it: https://kubernetes.io/docs/tasks/tools/")
    })?;
    let api = context.connect(record).await?;
    let environment = addons::kubectl_environment(context, record, &api, &credential_printer()).await?;
    let mut command = program.command();
    command.args(arguments).envs(environment.variables());
    let ran = Program::run(command, DEADLINE).await;
    ran.map_err(|error| Error::new(ErrorCode::Command, format!("kubectl did not finish: {error}.")))
}
