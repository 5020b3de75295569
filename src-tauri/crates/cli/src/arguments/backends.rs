//! The commands that concern backends.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum BackendCommand {
    /// List the backends, and what each cannot do
    Backends,
    /// List and import the EKS clusters that an account has
    #[command(subcommand)]
    CloudCluster(CloudClusterCommand),
    /// Record a cluster's release and pools as they are now; change nothing in it
    Refresh { name: String },
    /// Release the lock that a crash left on a cluster's Terraform state
    Unlock { name: String },
    /// Print a short-lived token for an EKS cluster, as a kubeconfig's exec plugin
    Token { name: String },
}

#[derive(Subcommand)]
pub enum CloudClusterCommand {
    /// List the clusters, whoever made them
    List {
        account: String,
        /// Only this region, instead of all
        #[arg(long)]
        region: Option<String>,
    },
    /// Add one as an imported cluster, which signs in with the account
    Import {
        account: String,
        /// As the list names it
        cluster: String,
        #[arg(long)]
        region: String,
        /// Its name in Slipway, if that is to differ
        #[arg(long)]
        name: Option<String>,
    },
}
