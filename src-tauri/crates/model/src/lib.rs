//! Slipway's vocabulary: profiles, clusters, operations, errors and their validation. Only `input` does I/O.

mod account;
mod addon;
mod addresses;
mod backend;
mod bundle;
mod care;
mod catalogue;
mod cluster;
mod credential;
mod doctor;
mod error;
mod fleet;
mod image_name;
mod importing;
pub mod input;
mod machine;
mod node_views;
mod notation;
mod operation;
mod plan;
pub mod profile;
mod question;
mod secret;
mod settings;
mod suggest;
mod tenancy;
mod version;

pub use account::*;
pub use addon::*;
pub use addresses::*;
pub use backend::*;
pub use bundle::*;
pub use care::*;
pub use catalogue::*;
pub use cluster::*;
pub use credential::*;
pub use doctor::*;
pub use error::*;
pub use fleet::*;
pub use image_name::*;
pub use importing::*;
pub use machine::*;
pub use node_views::*;
pub use notation::*;
pub use operation::*;
pub use plan::*;
pub use profile::{Addon, AddonEntry, BackendKind, Host, Network, NetworkPlugin, Pool, Profile, Role, SshSettings};
pub use question::*;
pub use secret::*;
pub use settings::*;
pub use suggest::*;
pub use tenancy::*;
pub use version::*;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;
