//! The labels and annotations by which Slipway knows its nodes.

/// The cluster's unique id.
pub const CLUSTER_ID: &str = "slipway.dev/cluster";
pub const POOL: &str = "slipway.dev/pool";
/// Where Slipway and other provisioners put the name of a node's pool.
pub const POOLS: [&str; 9] = [
    POOL,
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "karpenter.sh/nodepool",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "doks.digitalocean.com/node-pool",
    "kops.k8s.io/instancegroup",
    "alibabacloud.com/nodepool-id",
];
pub const CLUSTER_NAME: &str = "kubernetes.io/cluster";
pub const REGION: &str = "topology.kubernetes.io/region";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const PROVIDER: &str = "slipway.dev/provider";
pub const SIZE: &str = "node.kubernetes.io/instance-type";
pub const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
pub const WORKER: &str = "node-role.kubernetes.io/worker";
/// kubeadm sets it on control planes, and a cloud's controller then leaves them out of Services' balancers.
pub const NOT_BALANCED: &str = "node.kubernetes.io/exclude-from-external-load-balancers";

/// An annotation: the keys of the labels that Slipway set, so that it removes only its own.
pub const OWNED_LABELS: &str = "slipway.dev/labels";
/// An annotation: the same for taints, each as kubectl writes it.
pub const OWNED_TAINTS: &str = "slipway.dev/taints";
/// An annotation: the node is cordoned because Slipway is draining it.
pub const CORDONED: &str = "slipway.dev/cordoned";
/// An annotation of a pod, which is changed only to make its kubelet look at it again.
pub const HURRIED: &str = "slipway.dev/hurried";
/// An annotation: nodes with the same value route to each other's pods directly. [`NO_SEGMENT`] equals nothing.
pub const SEGMENT: &str = "slipway.dev/segment";
pub const NO_SEGMENT: &str = "none";
