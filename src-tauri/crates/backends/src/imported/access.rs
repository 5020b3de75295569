//! Signs in to an imported cluster, for Slipway itself and for a kubectl on this computer.

use std::{
    collections::HashMap,
    env,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use slipway_cluster::{
    KubectlEnvironment, credential_printer,
    kubeconfig::{Connection, Program, SignIn, find_program},
};
use slipway_model::*;

use super::{Origin, record::saved};
use crate::{ApiEndpoint, Context};

const KUBECTL_DEADLINE: Duration = Duration::from_secs(60);

/// By cluster id, with the `resolved` that each was made for. They hold what plugins have printed.
#[derive(Default)]
pub struct SignIns(Mutex<HashMap<String, (serde_json::Value, SignIn)>>);

impl SignIns {
    fn all(&self) -> MutexGuard<'_, HashMap<String, (serde_json::Value, SignIn)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn forget(&self, cluster_id: &str) {
        self.all().remove(cluster_id);
    }
}

pub(super) async fn sign_in(context: &Context, record: &ClusterRecord) -> Result<SignIn> {
    if let Some(endpoint) = ApiEndpoint::of(context, &record.id)? {
        return endpoint.sign_in(context, record);
    }
    let connection = saved(context, record).await?;
    let program = program(&record.profile.name, &connection, Origin::of(record)?.plugin_path).await?;
    let mut all = context.sign_ins.all();
    match all.get(&record.id) {
        Some((resolved, known)) if *resolved == record.resolved && known.program() == program.as_ref() => {
            Ok(known.clone())
        }
        _ => {
            let sign_in = SignIn::new(connection, program);
            all.insert(record.id.clone(), (record.resolved.clone(), sign_in.clone()));
            Ok(sign_in)
        }
    }
}

async fn find(name: &str) -> Option<Program> {
    find_program(name, env::home_dir().as_deref()).await
}

async fn program(cluster: &str, connection: &Connection, chosen: Option<String>) -> Result<Option<Program>> {
    let Some((command, hint)) = connection.plugin() else { return Ok(None) };
    for name in chosen.as_deref().into_iter().chain([command]) {
        if let Some(program) = find(name).await {
            return Ok(Some(program));
        }
    }
    let hint = hint.map(|hint| format!(" Its kubeconfig says: {}", hint.trim())).unwrap_or_default();
    let cause = format!("It signs in with the program {}, which was not found.{hint}", shell_word(command));
    Err(Error::new(ErrorCode::NeedsAnswer, cause)
        .about(cluster)
        .remedy("Install it, or say where it is.")
        .asking(Question::PluginPath { cluster: cluster.into(), command: command.into() }))
}

/// The question that connecting would ask, if the plugin's program is not to be found. It does not run the program.
pub async fn missing_plugin(name: &str, before: Option<&ClusterRecord>, connection: &Connection) -> Option<Error> {
    let before = before.filter(|before| Origin::approves(before, connection));
    program(name, connection, before.and_then(|before| Origin::of(before).ok()?.plugin_path)).await.err()
}

/// Answers [`Question::PluginPath`].
pub async fn set_plugin_path(context: &Context, record: ClusterRecord, question: Question, path: &Path) -> Result<()> {
    let text = path.display().to_string();
    if !path.is_absolute() || find(&text).await.is_none() {
        return Err(Error::bad_input("This is not the full path of a program that you may run.")
            .about(text)
            .remedy("Give the path that `command -v` prints for it in your shell.")
            .asking(question));
    }
    let mut origin = Origin::of(&record)?;
    origin.plugin_path = Some(text);
    origin.save(context, record)
}

/// `helper` is a command that prints [`slipway_cluster::EXEC_CREDENTIAL_VARIABLE`].
pub async fn kubectl_environment(
    context: &Context,
    record: &ClusterRecord,
    helper: &[String],
) -> Result<KubectlEnvironment> {
    let sign_in = sign_in(context, record).await?;
    let (kubeconfig, proxy) = sign_in.connection().exec_kubeconfig(&record.profile.name, helper);
    KubectlEnvironment::new(&kubeconfig, sign_in.exec_credential().await?, proxy)
}

pub(super) async fn kubectl(context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
    let program = find("kubectl").await.ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "An imported cluster needs a kubectl on this computer, and none was found.")
            .remedy("Install it: https://kubernetes.io/docs/tasks/tools/")
    })?;
    let environment = kubectl_environment(context, record, &credential_printer()).await?;
    let mut command = program.command();
    command.args(arguments).envs(environment.variables());
    let ran = Program::run(command, KUBECTL_DEADLINE).await;
    ran.map_err(|error| Error::new(ErrorCode::Command, format!("kubectl did not finish: {error}.")))
}
