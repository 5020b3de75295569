//! Every command and flag. Doc comments here are the help text.

mod access;
mod accounts;
mod addons;
mod backends;
mod bundles;
mod care;
mod fleet;
mod installations;
mod tenants;

use std::path::PathBuf;

pub use access::*;
pub use accounts::*;
pub use addons::*;
pub use backends::*;
pub use bundles::*;
pub use care::*;
use clap::{Args, Parser, Subcommand};
pub use fleet::*;
pub use installations::*;
use slipway_model::OperationId;
pub use tenants::*;

/// Builds real Kubernetes clusters and looks after them
#[derive(Parser)]
#[command(name = "slipway", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

const AFTER_HELP: &str = "\
Environment:
  SLIPWAY_HOME        The data folder
  SLIPWAY_PASSPHRASE  Keep secrets in the vault, not the system keyring, and open it with this.
                      It is also the passphrase of backups, unless a file gives another

Exit status: 0 done, 1 failed, 2 bad input or an unanswered question.";

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Approve the plan without asking
    #[arg(long, short, global = true)]
    pub yes: bool,
    /// Pin host keys seen for the first time; a changed key is still refused
    #[arg(long, global = true)]
    pub accept_new_host_keys: bool,
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Read the private key's passphrase from a file
    #[arg(long, global = true, value_name = "FILE")]
    pub key_passphrase_file: Option<PathBuf>,
    /// Read the login password from a file
    #[arg(long, global = true, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// Read the password for sudo from a file
    #[arg(long, global = true, value_name = "FILE")]
    pub sudo_password_file: Option<PathBuf>,
    /// Read the passphrase of backups from a file
    #[arg(long, global = true, value_name = "FILE")]
    pub backup_passphrase_file: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Data(Box<DataCommand>),
    /// Run a nested cluster's pods on its host
    Sync(SyncArguments),
    /// Print the JSON Schema of a profile
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// The credential plugin of `slipway kubectl`
    #[command(hide = true)]
    ExecCredential,
}

// The commands that open the data folder.
#[derive(Subcommand)]
pub enum DataCommand {
    /// Show what applying a profile would change; change nothing
    Plan {
        /// A profile, in YAML or JSON
        file: PathBuf,
    },
    /// Show what a profile's cloud resources would cost in a month
    Price {
        /// A profile, in YAML or JSON
        file: PathBuf,
    },
    /// Create or adopt a cluster from a profile, or bring it in line with one
    Apply {
        /// A profile, in YAML or JSON
        file: PathBuf,
    },
    /// Save all that a profile needs as one file, for machines with no internet
    Bundle(BundleArguments),
    /// Continue a cluster's failed, cancelled or interrupted operation
    Resume { name: String },
    /// Stop a cluster's operation, whichever process runs it
    Cancel { name: String },
    /// Follow a cluster's operation, whichever process runs it
    Watch { name: String },
    /// List the clusters
    List,
    #[command(flatten)]
    Fleet(FleetCommand),
    #[command(flatten)]
    Access(AccessCommand),
    #[command(flatten)]
    Care(CareCommand),
    #[command(flatten)]
    Backend(BackendCommand),
    #[command(flatten)]
    Tenant(TenantCommand),
    /// Remove a cluster: reset your own machines, and delete what it has on clouds
    Delete {
        name: String,
        /// Leave machines and cloud accounts that cannot be reached as they are, and list them
        #[arg(long)]
        skip_unreachable: bool,
        /// Delete the disks of volume claims too, with their data
        #[arg(long)]
        delete_volumes: bool,
    },
    /// Drop Slipway's record of a cluster; touch no machine
    Forget { name: String },
    /// List operations, newest first, or show one's steps
    Activity {
        /// Only this cluster's
        name: Option<String>,
        /// Show this operation's steps
        #[arg(long, value_name = "ID")]
        operation: Option<OperationId>,
    },
    /// Print the log of a cluster's latest operation
    Logs {
        #[arg(required_unless_present = "operation")]
        name: Option<String>,
        /// This operation instead of the latest
        #[arg(long, value_name = "ID")]
        operation: Option<OperationId>,
        /// Only this step, such as 10.0.0.11/init
        #[arg(long, value_name = "KEY")]
        step: Option<String>,
    },
    /// Print a list of machines as a profile's pools; contact nothing
    Hosts {
        /// Addresses, a CSV table, or an Ansible inventory in INI or YAML; - for standard input
        file: PathBuf,
    },
    /// Check whether machines can become nodes; change nothing
    Probe {
        /// [USER@]HOST[:PORT], or a range such as 10.0.0.11-13. The first is checked as the control plane
        #[arg(required = true, value_name = "ADDRESS")]
        addresses: Vec<String>,
        /// A private key file
        #[arg(long, value_name = "FILE", conflicts_with = "credential")]
        key: Option<PathBuf>,
        /// A saved key or password
        #[arg(long, value_name = "NAME")]
        credential: Option<String>,
        #[command(flatten)]
        route: Route,
    },
    /// List the Kubernetes releases that can be installed
    Releases,
    /// Browse the catalogue, and install and remove add-ons
    #[command(subcommand)]
    Addon(AddonCommand),
    /// Host Mattermost installations
    #[command(subcommand)]
    Installation(InstallationCommand),
    /// Keep cloud accounts, and see what they offer
    #[command(subcommand)]
    Account(AccountCommand),
    /// Keep SSH keys and passwords
    #[command(subcommand)]
    Credential(CredentialCommand),
    /// Keep profiles
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// List and forget pinned host keys
    #[command(subcommand)]
    HostKey(HostKeyCommand),
    /// Show the settings, or change those given
    Settings(SettingChanges),
}

#[derive(Args)]
pub struct Route {
    /// Log in as this user
    #[arg(long)]
    pub user: Option<String>,
    /// The SSH port
    #[arg(long)]
    pub port: Option<u16>,
    /// Jump hosts, as in ProxyJump
    #[arg(long, value_name = "HOSTS")]
    pub jump: Option<String>,
}

#[derive(Subcommand)]
pub enum CredentialCommand {
    /// Save a key or a password
    Add {
        name: String,
        #[command(flatten)]
        source: CredentialSource,
    },
    /// List the credentials and what uses each
    List,
    /// Log in to a machine with a credential and become root
    Test {
        name: String,
        /// [USER@]HOST[:PORT]
        address: String,
        #[command(flatten)]
        route: Route,
    },
    /// Rename a credential, and every reference to it in clusters and saved profiles
    Rename { name: String, to: String },
    /// Remove a credential
    Remove { name: String },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct CredentialSource {
    /// Copy this private key
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Ask for a password, or read it from --password-file
    #[arg(long)]
    pub password: bool,
    /// Make a new Ed25519 key and print its public half
    #[arg(long)]
    pub generate: bool,
}

#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the saved profiles
    List,
    /// Print a saved profile
    Show { name: String },
    /// Save a profile from a file
    Import {
        file: PathBuf,
        /// Replace the saved profile of the same name
        #[arg(long)]
        replace: bool,
    },
    /// Write a saved profile to a file
    Export { name: String, file: PathBuf },
    /// Save a copy under a new name
    Duplicate { name: String },
    /// Remove a saved profile; its cluster stays
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum HostKeyCommand {
    /// List the keys that Slipway has pinned
    List,
    /// Forget a host's keys, so that its next one counts as new
    Forget {
        /// As `host-key list` shows it
        host: String,
    },
}

#[derive(Args)]
pub struct SettingChanges {
    /// How many steps of one operation run at once
    #[arg(long, value_name = "STEPS")]
    pub concurrency: Option<u32>,
    /// Whether the window sends a notification when an operation ends
    #[arg(long)]
    pub notify: Option<bool>,
    /// Whether it sends one when a node or a cluster changes health
    #[arg(long)]
    pub notify_health: Option<bool>,
    /// The window's colours
    #[arg(long, value_parser = ["system", "light", "dark"])]
    pub theme: Option<String>,
}
