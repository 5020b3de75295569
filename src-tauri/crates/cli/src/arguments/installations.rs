//! The commands that host Mattermost.

use clap::{Args, Subcommand};

const SOURCES: &str = "A SOURCE is a file that holds the secret, or credential:NAME for a saved password.";

#[derive(Subcommand)]
pub enum InstallationCommand {
    /// List a cluster's installations
    List { cluster: String },
    /// Show an installation's settings, readiness and drift
    Show(InstallationName),
    /// Say which clusters have room for another; exit 1 if none has
    Suggest {
        /// Default: that of `create`
        #[arg(long)]
        size: Option<String>,
    },
    /// Make an installation, and wait until it is stable
    #[command(after_help = SOURCES)]
    Create(Box<InstallationEdit>),
    /// Change the settings that are given, and undo drift
    #[command(after_help = SOURCES)]
    Update(Box<InstallationEdit>),
    /// Stop its pods, and answer 410 at its domain; its data stays
    Hibernate(InstallationName),
    /// Start a hibernating installation again
    Wake(InstallationName),
    /// Replace the secrets that are given, restart the pods, and remove old licences
    #[command(after_help = SOURCES)]
    RefreshSecrets {
        #[command(flatten)]
        which: InstallationName,
        #[command(flatten)]
        secrets: Box<InstallationSecretFlags>,
    },
    /// Run mmctl in one of its pods, and exit as that does
    Mmctl {
        #[command(flatten)]
        which: InstallationName,
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Run a program in one of its pods, and exit as that does
    Exec {
        #[command(flatten)]
        which: InstallationName,
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Run a program in a Job that is a copy of its pod, and print the log
    Job {
        #[command(flatten)]
        which: InstallationName,
        /// Stop it after this long
        #[arg(long, default_value_t = 10)]
        minutes: u32,
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Dump its database into its bucket for backups
    Backup(InstallationName),
    /// List its backups, with their states
    Backups(InstallationName),
    /// Replace a hibernating installation's database with a backup
    Restore {
        #[command(flatten)]
        which: InstallationName,
        /// The backup's id
        #[arg(required_unless_present = "object")]
        backup: Option<String>,
        /// The installation that lists the backup, if it is another
        #[arg(long, value_name = "INSTALLATION")]
        from: Option<String>,
        /// That installation's cluster, if it is another
        #[arg(long, value_name = "CLUSTER")]
        from_cluster: Option<String>,
        /// Instead, an object in this installation's bucket, such as one that a deleted installation left
        #[arg(long, value_name = "KEY", conflicts_with_all = ["backup", "from", "from_cluster"])]
        object: Option<String>,
    },
    /// Remove an installation; an outside database, buckets and backups stay
    Delete(InstallationName),
}

#[derive(Args)]
pub struct InstallationName {
    pub cluster: String,
    /// The installation's name
    pub name: String,
}

#[derive(Args)]
pub struct InstallationEdit {
    #[command(flatten)]
    pub which: InstallationName,
    /// Print the plan, and change nothing
    #[arg(long)]
    pub plan: bool,
    #[command(flatten)]
    pub settings: InstallationFlags,
    #[command(flatten)]
    pub secrets: InstallationSecretFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct InstallationFlags {
    /// Such as chat.example.com; `create` needs it
    #[arg(long)]
    pub domain: Option<String>,
    /// The image's tag or digest
    #[arg(long = "version", value_name = "TAG")]
    pub tag: Option<String>,
    /// Without a tag
    #[arg(long)]
    pub image: Option<String>,
    /// 100users, 1000users, 5000users, 10000users, 25000users, miniSingleton, miniHA, cloud10users or cloud100users
    #[arg(long)]
    pub size: Option<String>,
    /// Default: traefik
    #[arg(long, value_name = "CLASS")]
    pub ingress_class: Option<String>,
    /// The cert-manager ClusterIssuer for the domain's certificate
    #[arg(long, value_name = "NAME")]
    pub issuer: Option<String>,
    /// The Secret that has the domain's certificate
    #[arg(long, value_name = "NAME")]
    pub tls_secret: Option<String>,
    /// Set a variable that is no secret
    #[arg(long, value_name = "NAME=VALUE")]
    pub env: Vec<String>,
    /// Remove a variable, secret or not
    #[arg(long, value_name = "NAME")]
    pub unset_env: Vec<String>,
    /// Have the MySQL operator make the database, instead of using PostgreSQL
    #[arg(long, value_name = "STORAGE")]
    pub mysql: Option<String>,
    /// Keep files on a volume of this size; the default, with 10Gi
    #[arg(long, value_name = "STORAGE", group = "files")]
    pub volume: Option<String>,
    /// Keep files on a volume that several nodes can mount
    #[arg(long, value_name = "STORAGE", group = "files")]
    pub shared_volume: Option<String>,
    /// Have the MinIO operator make a store for the files
    #[arg(long, value_name = "STORAGE", group = "files")]
    pub minio: Option<String>,
    /// Keep files in a bucket: https://HOST/BUCKET[/PREFIX][?region=REGION]
    #[arg(long, value_name = "URL", group = "files")]
    pub file_store: Option<String>,
    /// The bucket for backups, written as for --file-store
    #[arg(long, value_name = "URL")]
    pub backups: Option<String>,
    /// Default: true
    #[arg(long, value_name = "BOOL")]
    pub network_policies: Option<bool>,
    /// The percentage of API requests that should succeed; needs Sloth
    #[arg(long, value_name = "PERCENT")]
    pub slo: Option<f64>,
    /// The resolver's option; default: 5
    #[arg(long)]
    pub ndots: Option<u8>,
    /// The image that dumps and restores
    #[arg(long, value_name = "IMAGE")]
    pub postgres_image: Option<String>,
    /// The image that moves dumps
    #[arg(long, value_name = "IMAGE")]
    pub rclone_image: Option<String>,
    /// The image that answers during hibernation
    #[arg(long, value_name = "IMAGE")]
    pub nginx_image: Option<String>,
    /// How long a Job stays after its end; negative: for ever; default: 3600
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub keep_jobs: Option<i32>,
    /// Do without this from now on
    #[arg(long, value_name = "SETTING")]
    pub without: Vec<OptionalSetting>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OptionalSetting {
    Licence,
    Slo,
    Backups,
    Issuer,
    TlsSecret,
}

#[derive(Args)]
#[command(next_help_heading = "Secrets")]
pub struct InstallationSecretFlags {
    /// postgres://USER:PASSWORD@HOST:5432/DATABASE
    #[arg(long, value_name = "SOURCE")]
    pub database_url: Option<String>,
    /// Mattermost's licence
    #[arg(long, alias = "license", value_name = "SOURCE")]
    pub licence: Option<String>,
    /// The access key and the secret key, on two lines or with a colon between them
    #[arg(long, value_name = "SOURCE")]
    pub file_store_keys: Option<String>,
    /// The same, for the backups' bucket
    #[arg(long, value_name = "SOURCE")]
    pub backup_keys: Option<String>,
    /// Set a variable whose value is a secret
    #[arg(long, value_name = "NAME=SOURCE")]
    pub secret_env: Vec<String>,
}
