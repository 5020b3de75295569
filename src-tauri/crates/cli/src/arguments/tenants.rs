//! The commands of nested clusters.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum TenantCommand {
    /// Stop a nested cluster's pods and control plane; keep its data
    Pause { name: String },
    /// Start a paused cluster again
    Wake { name: String },
    /// Print a nested cluster's kubeconfig for someone else, with a certificate of their own
    Share {
        name: String,
        /// Who it is for. They administer the nested cluster, and get nothing of its host
        #[arg(long, value_name = "NAME")]
        user: String,
        /// How long it works. Omitted: as long as the cluster's other certificates
        #[arg(long)]
        days: Option<u16>,
        /// Write it to a file that only you can read instead
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
    },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct SyncArguments {
    /// Sync this cluster from this computer, until Ctrl-C
    pub name: Option<String>,
    /// Run as the host's pod, with the settings and certificates in this folder
    #[arg(long, value_name = "FOLDER")]
    pub config: Option<PathBuf>,
    /// Write the syncer's image as an OCI archive instead
    #[arg(long, value_name = "FILE")]
    pub write_image: Option<PathBuf>,
}
