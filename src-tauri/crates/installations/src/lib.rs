//! Mattermost installations.

mod settings;
mod task;
mod views;

pub use settings::*;
pub use task::*;
pub use views::*;
