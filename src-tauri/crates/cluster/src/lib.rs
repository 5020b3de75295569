//! All that goes through a cluster's API, and the kubeconfigs that lead to it.

mod api;
mod drain;
mod identity;
mod join_token;
mod kubeadm_config;
pub mod labels;
mod merge;
mod nodes;
mod readiness;
mod serving;
mod watch;

pub use api::Api;
pub use identity::Identity;
pub use merge::{merge_kubeconfig, write_private};
pub use nodes::{LiveNode, node_map, stale_node_map};
pub use serving::KubeletNames;
