//! A profile's add-ons, on whichever backend: `plan` adds their steps, and `survey` says how they stand.

mod cargo;
mod door;
mod facts;
mod plan;
mod requisites;
mod secrets;
mod survey;

pub use cargo::cargo;
pub use door::kubectl_environment;
pub use plan::{add_steps, extend};
pub use requisites::Requisites;
pub(crate) use secrets::entry as secrets_entry;
pub use survey::{Rendering, generated_secret, problems, render, statuses};
