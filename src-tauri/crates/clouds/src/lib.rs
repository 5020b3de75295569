//! Clouds, behind one trait.
//!
//! A provider says which parts a site and a machine consist of, and can list, create, complete and remove each kind.
//! `converge` does the rest for all of them: the ledger, looking before creating again, and the order of deletion.

mod accounts;
pub mod assignments;
mod cloud;
mod controller;
pub mod converge;
pub mod http;
mod ledger;
mod order;
mod providers;
mod resource;

pub use accounts::{Entry, Fields, MAX_FILE_BYTES, Provider, Source, connect, endpoint, ensure_machines};
pub use cloud::{Cloud, FirstLogin, Manners};
pub use controller::Controller;
pub use ledger::{Ledger, Line};
pub use order::{API_PORT, Machine, Order, PROXIED_API_PORT, Progress, SSH_PORT, Site};
pub use providers::{PROVIDERS, alibaba, aws, openstack, provider};
pub use resource::{Class, Found, Kind, MARK, Part, State, cluster_in_name};
