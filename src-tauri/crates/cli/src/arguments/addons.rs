//! The arguments of `slipway addon`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum AddonCommand {
    /// List the add-ons that can be installed, or show one with its options
    Catalogue {
        addon: Option<String>,
        /// Your own catalogue too
        #[arg(long = "catalogue", value_name = "FOLDER")]
        folders: Vec<PathBuf>,
    },
    /// Show a cluster's add-ons: what its profile wants, and what is there
    List { cluster: String },
    /// Add an add-on to a cluster's profile, or change its settings there, and apply that
    Add {
        cluster: String,
        addon: String,
        #[command(flatten)]
        settings: Box<AddonSettings>,
    },
    /// Take add-ons out of a cluster's profile, and apply that
    Remove {
        cluster: String,
        #[arg(required = true, value_name = "ADDON")]
        addons: Vec<String>,
    },
    /// Print the values and objects that a profile's add-on comes to, with secrets masked
    Render {
        /// A profile, in YAML or JSON
        file: PathBuf,
        addon: String,
    },
    /// Print a secret that Slipway made up for an add-on
    Secret { cluster: String, addon: String, option: String },
}

#[derive(Args)]
pub struct AddonSettings {
    /// An option. A list takes commas, a secret the name of a saved password, and no value restores the default
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
    /// Helm values, in place of those that it has
    #[arg(long, value_name = "FILE")]
    pub values: Option<PathBuf>,
    /// A Helm value that is a saved password, such as auth.password=db
    #[arg(long, value_name = "PATH=CREDENTIAL", value_parser = pair)]
    pub secret: Vec<(String, String)>,
    /// Your own chart: a folder or archive, an oci:// or https:// address, or its name in --repository
    #[arg(long, conflicts_with = "manifest")]
    pub chart: Option<String>,
    /// The Helm repository that has the chart
    #[arg(long, value_name = "URL", requires = "chart")]
    pub repository: Option<String>,
    /// The chart's exact version
    #[arg(long)]
    pub version: Option<String>,
    /// Your own manifest: a file or folder, or an https:// address
    #[arg(long)]
    pub manifest: Option<String>,
    /// The checksum of the manifest, or of the chart's archive
    #[arg(long, value_name = "HASH")]
    pub sha256: Option<String>,
    /// For your own chart or manifest [default: the add-on's name]
    #[arg(long)]
    pub namespace: Option<String>,
    /// An add-on that must be ready before it
    #[arg(long, value_name = "ADDON")]
    pub needs: Vec<String>,
    /// How long it may take to become ready
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u32>,
    /// A catalogue of your own, which the profile then keeps
    #[arg(long = "catalogue", value_name = "FOLDER")]
    pub folders: Vec<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into())).ok_or("it needs an equals sign")
}
