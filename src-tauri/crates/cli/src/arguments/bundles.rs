//! The flags of `bundle`.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
#[command(override_usage = "slipway bundle [OPTIONS] <PROFILE> --to <FILE>\n       slipway bundle --inspect <FILE>")]
pub struct BundleArguments {
    /// A profile, in YAML or JSON
    #[arg(required_unless_present = "inspect", requires = "to")]
    pub profile: Option<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
    /// The machines' processors; amd64 unless given
    #[arg(long, value_delimiter = ',', value_parser = ["amd64", "arm64"])]
    pub architecture: Vec<String>,
    /// Another release of Kubernetes to hold, for an upgrade or a restore
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    pub release: Vec<String>,
    /// A folder of .deb or .rpm files that the machines lack
    #[arg(long, value_name = "FOLDER")]
    pub packages: Vec<PathBuf>,
    /// Leave out add-ons' images whose full names start with this
    #[arg(long, value_name = "PREFIX")]
    pub skip_image: Vec<String>,
    /// The computer that will use the bundle, such as darwin-arm64, if it is unlike this one
    #[arg(long, value_name = "PLATFORM")]
    pub computer: Option<String>,
    /// Verify a bundle, and list what it holds
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["profile", "to", "architecture", "release", "packages", "skip_image", "computer"])]
    pub inspect: Option<PathBuf>,
}
