//! The commands that look at clusters, nodes and pods.

use clap::{Args, Subcommand, ValueEnum};

#[derive(Subcommand)]
pub enum FleetCommand {
    /// Show every cluster's health, nodes, version, capacity and nearest expiry
    Fleet {
        /// Go on, with a line whenever a cluster's health changes; with --json, a document on each line
        #[arg(long)]
        watch: bool,
        /// With --watch: only changes that last, grouped as in the window's notifications
        #[arg(long, requires = "watch")]
        alerts: bool,
        /// Sum what pods request even above 100 nodes, where that is slow
        #[arg(long, conflicts_with = "watch")]
        requests: bool,
    },
    /// Show a cluster's health, nodes, capacity and endpoints
    Status {
        name: String,
        /// Sum what pods request even above 100 nodes, where that is slow
        #[arg(long)]
        requests: bool,
    },
    /// List a cluster's nodes with what they use
    Nodes {
        name: String,
        /// Only nodes with these labels, as kubectl takes them
        #[arg(long, short = 'l')]
        selector: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        sort: NodeOrder,
    },
    /// Show a node's conditions, usage, pods and events
    Node { name: String, node: String },
    /// Print the log of a pod's container
    PodLogs {
        name: String,
        #[arg(value_name = "NAMESPACE/POD")]
        pod: String,
        #[arg(long, short)]
        container: Option<String>,
        /// Of the container's run before this one
        #[arg(long, short)]
        previous: bool,
        /// Go on with new lines
        #[arg(long, short, conflicts_with = "json")]
        follow: bool,
        /// How many of the last lines
        #[arg(long, default_value_t = 1000)]
        lines: u32,
    },
    /// Print the address of a namespace's public load balancer
    Endpoint { name: String, namespace: String },
    /// Keep new pods off nodes
    Cordon(ChosenNodes),
    /// Let nodes take pods again
    Uncordon(ChosenNodes),
    /// Cordon nodes and evict their pods
    Drain {
        #[command(flatten)]
        chosen: ChosenNodes,
        /// Delete pods whatever their disruption budgets say, and those that nothing would recreate
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct ChosenNodes {
    pub name: String,
    #[arg(value_name = "NODE", required_unless_present = "selector", conflicts_with = "selector")]
    pub nodes: Vec<String>,
    /// The nodes with these labels, as kubectl takes them
    #[arg(long, short = 'l')]
    pub selector: Option<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum NodeOrder {
    #[default]
    Name,
    Status,
    Pool,
    Zone,
    Version,
    Cpu,
    Memory,
    Pods,
}
