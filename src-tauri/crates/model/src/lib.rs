//! Slipway's vocabulary: profiles, clusters, operations, errors and their validation. Nothing here does I/O.

mod account;
mod addresses;
mod care;
mod catalogue;
mod cluster;
mod credential;
mod doctor;
mod error;
mod fleet;
mod importing;
mod machine;
mod node_views;
mod operation;
mod plan;
pub mod profile;
mod question;
mod secret;
mod settings;
mod version;

pub use account::*;
pub use addresses::*;
pub use care::*;
pub use catalogue::*;
pub use cluster::*;
pub use credential::*;
pub use doctor::*;
pub use error::*;
pub use fleet::*;
pub use importing::*;
pub use machine::*;
pub use node_views::*;
pub use operation::*;
pub use plan::*;
pub use profile::{BackendKind, Host, Network, NetworkPlugin, Pool, Profile, Role, SshSettings};
pub use question::*;
pub use secret::*;
pub use settings::*;
pub use version::*;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;
