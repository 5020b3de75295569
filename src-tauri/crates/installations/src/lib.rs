//! Mattermost installations, on any cluster that has Mattermost's operator.
//!
//! An installation lives wholly in its cluster, so every operator of that cluster sees the same. The crates above this
//! one know nothing of Mattermost.

mod backups;
mod commands;
mod compare;
mod converge;
mod delete;
mod dump_containers;
mod intent;
mod jobs;
mod place;
mod plan;
mod render;
mod restore;
mod secrets;
mod settings;
mod site;
mod sizes;
mod status;
mod surroundings;
mod task;
mod validate;
mod views;

pub use commands::mmctl;
pub use place::{place, rank, requests_of};
use plan::Draft;
pub use restore::Dump;
pub use settings::*;
pub use site::Site;
pub use sizes::offer;
pub use status::installations;
pub use task::*;
pub use validate::problems;
pub use views::*;
