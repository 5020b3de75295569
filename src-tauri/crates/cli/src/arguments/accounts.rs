//! The commands that keep cloud accounts, and show what they offer.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Save a cloud's credentials, from a file or typed in; contact nothing
    Add {
        name: String,
        /// As `account providers` lists them
        #[arg(long)]
        provider: String,
        #[command(flatten)]
        source: AccountSource,
    },
    /// List the accounts and what uses each
    List,
    /// Show whose an account is and what rights it lacks; exit 1 if it lacks any
    Check { name: String },
    /// Give an account new credentials; its clusters and profiles stay as they are
    Replace {
        name: String,
        #[command(flatten)]
        source: AccountSource,
    },
    /// Remove an account that no cluster uses; touch nothing in the cloud
    Remove { name: String },
    /// Find what Slipway made in an account for clusters that this computer does not know
    Search {
        name: String,
        /// Only in this region
        #[arg(long)]
        region: Option<String>,
    },
    /// List the providers, or show one's fields
    Providers { provider: Option<String> },
    /// List an account's regions
    Regions { name: String },
    /// List the sizes of machine in a region
    Sizes {
        #[command(flatten)]
        place: Place,
        /// Only those whose name has this in it
        #[arg(long, value_name = "TEXT")]
        like: Option<String>,
        /// With each one's price for a month
        #[arg(long)]
        prices: bool,
    },
    /// List the current images in a region
    Images(Place),
    /// List the account's networks in a region
    Networks(Place),
}

#[derive(Args)]
pub struct AccountSource {
    /// A file of credentials as the provider or its tools wrote it, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Which of the file's accounts. Omitted: the one named like this account, the only one, or `default`
    #[arg(long, value_name = "NAME", requires = "from")]
    pub entry: Option<String>,
    /// A field that is no secret, in place of the file's; may be given several times
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Any field, read from a file or a pipe; may be given several times
    #[arg(long, value_name = "KEY=FILE")]
    pub set_file: Vec<String>,
    /// Send all of the provider's requests here. When replacing, '' goes back to the provider's own addresses
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
}

#[derive(Args)]
pub struct Place {
    /// The account
    pub name: String,
    /// As `account regions` lists them
    #[arg(long)]
    pub region: String,
}
