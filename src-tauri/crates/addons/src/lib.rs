//! Add-ons: from the catalogue and a profile to what runs in a cluster.
//!
//! `selection` finds what a profile wants, `recipe` fills in its options, and `parcel` fetches and checks what it needs.
//! `record` is what the cluster remembers of it, `standing` compares the two, and `install` and `remove` make the difference.

mod catalogue;
mod charts;
mod definition;
mod documents;
mod downloads;
mod helm;
mod images;
mod install;
mod offline;
mod options;
mod parcel;
mod patch;
mod placing;
mod recipe;
mod record;
mod release;
mod remove;
mod selection;
mod standing;
mod supervisor;
mod template;
mod tool;
mod workshop;

pub use catalogue::Catalogue;
pub use definition::{Definition, NodeNeeds, Port};
pub use documents::{expand, read_values};
pub use downloads::{Downloads, checksum_in};
pub use helm::helm_download;
pub use install::install;
pub use offline::Cargo;
pub use options::{option_from_text, rename_password};
pub use parcel::Parcel;
pub use patch::{Lists, merge};
pub use recipe::{Recipe, Secrets};
pub use record::Record;
pub use remove::remove;
pub use selection::{CloudFacts, ClusterFacts, Facts, Selection, Wanted};
pub use standing::Standing;
pub use supervisor::{Printed, Supervisor};
pub use tool::{Tool, platform};
pub use workshop::{Door, Workshop};
