//! Sends each command to the function that does it.

mod access;
mod accounts;
mod activity;
mod addons;
mod backends;
mod bundles;
mod care;
mod clusters;
mod credentials;
mod doctor;
mod fleet;
mod importing;
mod installations;
mod machines;
mod nodes;
mod operations;
mod profiles;
mod settings;
mod tenants;

use std::{path::Path, process::ExitCode};

use clap::CommandFactory;
use serde::Serialize;
use serde_json::json;
use slipway_app::App;
use slipway_model::{Error, Profile, Result};

use crate::{
    arguments::{Arguments, Command, DataCommand, Options},
    output::Output,
    questions::Asker,
};

struct Cli {
    app: App,
    asker: Asker,
    output: Output,
}

pub async fn run(Arguments { command, options }: Arguments, output: Output) -> Result<ExitCode> {
    match command {
        Command::Schema => Output { json: true }.result(&Profile::json_schema(), String::new),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "slipway", &mut script);
            let script = String::from_utf8_lossy(&script);
            output.result(&json!({ "script": script }), || script.to_string())
        }
        Command::ExecCredential => access::exec_credential(),
        Command::Sync(arguments) => tenants::sync(arguments, options, output).await,
        Command::Data(command) => Cli::open(options, output)?.run(*command).await,
    }
}

impl Cli {
    fn open(options: Options, output: Output) -> Result<Self> {
        let app = App::open()?;
        Ok(Self { asker: Asker::new(app.clone(), options)?, app, output })
    }

    async fn run(&self, command: DataCommand) -> Result<ExitCode> {
        match command {
            DataCommand::Plan { file } => self.plan(&file).await,
            DataCommand::Price { file } => self.price(&file).await,
            DataCommand::Apply { file } => self.apply(&file).await,
            DataCommand::Bundle(arguments) => self.bundle(arguments).await,
            DataCommand::Resume { name } => self.resume(&name).await,
            DataCommand::Cancel { name } => self.cancel(&name).await,
            DataCommand::Watch { name } => self.watch(&name).await,
            DataCommand::Delete { name, skip_unreachable, delete_volumes } => {
                self.delete(&name, slipway_model::Deletion { skip_unreachable, delete_volumes }).await
            }
            DataCommand::List => self.list().await,
            DataCommand::Fleet(command) => self.fleet(command).await,
            DataCommand::Access(command) => self.access(command).await,
            DataCommand::Care(command) => self.care(command).await,
            DataCommand::Backend(command) => self.backend(command).await,
            DataCommand::Tenant(command) => self.tenant(command).await,
            DataCommand::Forget { name } => self.forget(&name).await,
            DataCommand::Activity { name, operation: Some(id) } => self.operation(name, id).await,
            DataCommand::Activity { name, .. } => self.activity(name).await,
            DataCommand::Logs { name, operation, step } => self.logs(name, operation, step).await,
            DataCommand::Hosts { file } => self.host_list(&file),
            DataCommand::Probe { addresses, key, credential, route } => {
                self.probe(&addresses, key, credential, route).await
            }
            DataCommand::Releases => self.releases().await,
            DataCommand::HostKey(command) => self.host_key(command).await,
            DataCommand::Addon(command) => self.addon(command).await,
            DataCommand::Installation(command) => self.installation(command).await,
            DataCommand::Account(command) => self.account(command).await,
            DataCommand::Credential(command) => self.credential(command).await,
            DataCommand::Profile(command) => self.profile(command).await,
            DataCommand::Settings(changes) => self.settings(changes).await,
        }
    }

    /// A list as a table, or `empty` if it has nothing.
    fn listing<T: Serialize>(&self, items: &[T], table: impl FnOnce(&[T]) -> String, empty: &str) -> Result<ExitCode> {
        self.output.result(&items, || if items.is_empty() { empty.to_owned() } else { table(items) })
    }
}

/// A path as a profile would hold it. A leading `~` is the app's to expand.
fn path_text(path: &Path) -> Result<String> {
    let bad = |cause: String| Error::bad_input(cause).about(path.display()).remedy("Give another path.");
    let full = if path.starts_with("~") { Ok(path.to_owned()) } else { std::path::absolute(path) };
    let full = full.map_err(|error| bad(format!("The path cannot be used: {error}.")))?;
    full.into_os_string().into_string().map_err(|_| bad("The path is not valid UTF-8.".into()))
}
