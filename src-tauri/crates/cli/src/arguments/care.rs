//! The commands that look after a cluster's machines.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use slipway_model::{MOST_SERVICE_LINES, Repair, Service};

/// Takes one of these, by the word that it is shown as.
fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T>
where
    T: ToString + FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    // Without its `string` feature, clap takes only words that last for ever.
    PossibleValuesParser::new(all.iter().map(|each| &*each.to_string().leak())).try_map(|word| word.parse::<T>())
}

#[derive(Subcommand)]
pub enum CareCommand {
    /// Say why a cluster or a node is unwell, and what would mend it; exit 1 if it is
    Doctor {
        name: String,
        /// Only this node, etcd machine or address
        node: Option<String>,
        /// Also write a support bundle (.tar.gz), with secrets removed
        #[arg(long, value_name = "FILE")]
        bundle: Option<PathBuf>,
    },
    /// Mend a machine over SSH, as `doctor` suggests
    Repair {
        name: String,
        node: String,
        #[arg(value_parser = one_of(Repair::ALL))]
        repair: Repair,
    },
    /// Open a terminal on a node as the login user, or run a command there
    Shell {
        name: String,
        node: String,
        /// A program and its arguments, each passed as it is
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Print the log of a node's kubelet, or of another of its services, over SSH
    NodeLogs {
        name: String,
        node: String,
        #[arg(value_parser = one_of(Service::ALL))]
        service: Option<Service>,
        /// How many of the last lines
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SERVICE_LINES)))]
        lines: u32,
    },
    /// Show when each of a cluster's certificates expires
    Certificates { name: String },
    /// Renew a cluster's certificates, even if they have expired
    Renew { name: String },
    /// Drain and rebuild a cluster's machines, or replace them on a cloud, a few at a time
    Rotate {
        name: String,
        /// Only this node, pool, or address of a host of yours; may be given several times
        #[arg(long, value_name = "NAME")]
        only: Vec<String>,
        /// Workers at a time, instead of the profile's upgrade.batch
        #[arg(long, value_name = "WORKERS", value_parser = clap::value_parser!(u16).range(1..))]
        batch: Option<u16>,
    },
    /// Save etcd and the cluster's authorities in one encrypted file
    Backup {
        name: String,
        #[arg(long, value_name = "FILE")]
        to: PathBuf,
    },
    /// List the scheduled backups on the control planes, or fetch one
    Backups {
        name: String,
        /// The backup to copy to this computer, as the list names it
        #[arg(long, value_name = "BACKUP", requires = "to")]
        fetch: Option<String>,
        #[arg(long, value_name = "FILE", requires = "fetch")]
        to: Option<PathBuf>,
    },
    /// Put a cluster back as it was at a backup
    Restore {
        name: String,
        #[arg(long, value_name = "FILE")]
        from: PathBuf,
        /// Restore onto this profile's machines, instead of those of the cluster's own that answer
        #[arg(long, value_name = "FILE")]
        profile: Option<PathBuf>,
    },
}
