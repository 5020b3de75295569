//! The commands that bring kubeconfigs in and out, and reach a cluster's API.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum AccessCommand {
    /// Add each usable context of a kubeconfig as a cluster, and report the others
    Import {
        /// Files, or - for standard input. Omitted: what KUBECONFIG lists, or ~/.kube/config
        #[arg(value_name = "KUBECONFIG")]
        files: Vec<PathBuf>,
        /// Only this context; may be given several times
        #[arg(long, value_name = "NAME")]
        context: Vec<String>,
        /// Where the program is that a context signs in with, if it is not found
        #[arg(long, value_name = "FILE")]
        plugin: Option<PathBuf>,
    },
    /// Print a kubeconfig for a cluster
    Kubeconfig {
        name: String,
        /// Merge it into your kubeconfig instead, keeping a backup
        #[arg(long, conflicts_with = "to")]
        merge: bool,
        /// Write it to a file that only you can read instead
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
    },
    /// Hold a local port to an API that is reached only through SSH or through its host
    Tunnel { name: String },
    /// Run kubectl against a cluster
    Kubectl {
        name: String,
        /// What to pass to kubectl
        #[arg(last = true, required = true)]
        arguments: Vec<String>,
    },
}
