//! All that goes through a cluster's API, and the kubeconfigs that lead to it.

mod api;
mod certificates;
mod drain;
mod exec;
mod identity;
mod join_token;
mod kubeadm_config;
pub mod kubeconfig;
mod kubectl;
pub mod labels;
mod lease;
mod merge;
pub mod monitor;
mod nodes;
mod objects;
mod quantity;
mod readiness;
pub mod rollout;
mod serving;
mod volumes;
mod workloads;

pub use api::Api;
pub use certificates::{Authority, der_of, expiry_of};
pub use identity::Identity;
pub use kubectl::{EXEC_CREDENTIAL_VARIABLE, KubectlEnvironment, credential_printer};
pub use lease::{LEASE_SECONDS, LeaseState};
pub use merge::{Exportable, merge_kubeconfig, write_private};
pub use nodes::LiveNode;
pub use objects::ObjectName;
pub use serving::KubeletNames;
pub use volumes::Volume;
