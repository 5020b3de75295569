//! The product's API. The window and the command line are thin faces of [`App`].

mod access;
mod accounts;
mod addons;
mod api;
mod backends;
mod bundles;
mod care;
mod clusters;
mod credentials;
mod doctor;
mod fleet;
mod host_lists;
mod importing;
mod installations;
mod live;
mod operations;
mod prepared;
mod profiles;
mod runtime;
mod settings;
mod tenants;
mod typescript;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub use access::LocalKubectl;
pub use accounts::{choose_entry, read_account_text};
pub use api::JsonStream;
pub use fleet::{Alerts, NodeLoads, Standing, harmless};
pub use host_lists::{read_host_list, read_host_list_from};
pub use prepared::Prepared;
pub use profiles::read_profile;
pub use runtime::runtime;
pub use slipway_addons::{option_from_text, read_values};
use slipway_backends::{Backend, Context};
pub use slipway_cluster::{EXEC_CREDENTIAL_VARIABLE, kubeconfig::decode as read_kubeconfig, write_private};
pub use slipway_engine::Running;
use slipway_model::*;
pub use slipway_nested::{SyncerImage, run_in_pod as sync_in_pod};
use slipway_ssh::{Connector, Environment, Tunnel};
use slipway_store::{Secrets, Store};
use tracing_appender::rolling::{RollingFileAppender, Rotation};
pub use typescript::typescript;

#[derive(Clone)]
pub struct App {
    context: Context,
    shared: Arc<Shared>,
}

struct Shared {
    environment: Environment,
    /// Operations that this process started, running or not.
    started: Mutex<HashSet<OperationId>>,
    /// By cluster name.
    tunnels: Mutex<HashMap<String, (Access, Tunnel)>>,
    /// Wakes the watches that are waiting for an answer.
    answered: tokio::sync::Notify,
    fleet: fleet::Fleet,
    shells: doctor::Shells,
}

impl App {
    /// Opens the data folder that `SLIPWAY_HOME` names, or the user's.
    pub fn open() -> Result<Self> {
        let folder = match std::env::var_os("SLIPWAY_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => Store::default_folder()?,
        };
        let passphrase = std::env::var("SLIPWAY_PASSPHRASE").ok().filter(|text| !text.is_empty()).map(Secret::new);
        let app = Self::open_in(&folder, passphrase, Environment::of_process())?;
        log_to(app.store().folder());
        Ok(app)
    }

    /// A `passphrase` selects the vault instead of the keyring.
    pub fn open_in(folder: &Path, passphrase: Option<Secret>, environment: Environment) -> Result<Self> {
        let store = Store::open(folder)?;
        let secrets = Secrets::new(store.clone(), passphrase.clone());
        let keychain = credentials::StoredKeychain { store: store.clone(), secrets: secrets.clone() };
        let ssh = Connector::new(Arc::new(keychain), environment.clone());
        let shared = Shared {
            environment,
            started: Mutex::default(),
            tunnels: Mutex::default(),
            answered: Default::default(),
            fleet: Default::default(),
            shells: Default::default(),
        };
        let context = Context {
            store,
            secrets,
            ssh,
            releases: Arc::default(),
            passphrases: Arc::default(),
            sign_ins: Arc::default(),
            accounts: Arc::default(),
            registry: backends::REGISTRY,
        };
        if let Some(passphrase) = passphrase {
            context.passphrases.stand_by("the one in SLIPWAY_PASSPHRASE", passphrase);
        }
        Ok(Self { context, shared: Arc::new(shared) })
    }

    pub fn accept_new_host_keys(&self) {
        self.context.ssh.accept_new_host_keys();
    }

    pub async fn answer(&self, question: Question, secret: Option<Secret>) -> Result<()> {
        match question {
            Question::Vault { .. } => {
                let passphrase = secret.ok_or_else(|| Error::bad_input("The vault needs a passphrase."))?;
                self.context.with_secrets(move |secrets| secrets.open_vault(&passphrase)).await?;
            }
            Question::BackupPassphrase { .. } => self.context.passphrases.answer(question, secret)?,
            Question::PluginPath { .. } => self.answer_plugin_path(question, secret).await?,
            question => self.context.ssh.answer(&question, secret).await?,
        }
        self.shared.answered.notify_waiters();
        Ok(())
    }

    fn store(&self) -> &Store {
        &self.context.store
    }

    fn record(&self, name: &str) -> Result<(ClusterRecord, &'static dyn Backend)> {
        let record = self.store().cluster(name)?.ok_or_else(|| not_found("cluster", name, "slipway list"))?;
        let backend = self.context.backend(record.profile.backend())?;
        Ok((record, backend))
    }
}

fn not_found(kind: &str, name: &str, command: &str) -> Error {
    Error::new(ErrorCode::NotFound, format!("There is no {kind} named `{name}`."))
        .remedy(format!("`{command}` shows them."))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Slipway's own events only: libraries' traces can hold what they send. Work goes on without a log if need be.
fn log_to(folder: &Path) {
    use tracing_subscriber::{filter::Targets, prelude::*};
    let logs = folder.join("logs");
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    let mut private = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    if private.recursive(true).create(&logs).is_ok()
        && let Ok(file) = files.build(logs)
    {
        let ours = Targets::new().with_target("slipway", tracing::Level::INFO);
        let _ = tracing_subscriber::registry()
            .with(tracing_subscriber::fmt::layer().with_writer(file).with_filter(ours))
            .try_init();
    }
}
