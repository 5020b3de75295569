//! What is rendered for kOps and read from the programs, without running any.

mod reading;
mod rendering;

use slipway_kops::layout::{Group, Layout, PodNetwork, Resolved, Seat, StateStore, ZoneSubnet};
use slipway_model::{profile::TerraformProgram, *};

const NAME: &str = "demo-ab12-kops.k8s.local";
const ZONE: &str = "eu-west-1a";

fn pool(name: &str, role: Role, count: u32) -> Pool {
    Pool { name: name.into(), role, size: Some("t3.medium".into()), count: Some(count), ..Pool::default() }
}

fn group(name: &str, pool: Pool) -> Group {
    Group { name: name.into(), pool, image: "ami-1".into(), zones: vec![ZONE.into()] }
}

/// One control plane, and this pool.
fn layout(workers: Pool) -> Layout {
    let resolved = Resolved {
        name: NAME.into(),
        store: StateStore { bucket: "ours".into(), folder: "kops".into(), region: "eu-west-1".into(), is_own: false },
        program: TerraformProgram::OpenTofu,
        ranges: vec!["10.128.0.0/16".parse().unwrap()],
        pod_network: PodNetwork {
            plugin: NetworkPlugin::Calico,
            pods: "10.244.0.0/16".parse().unwrap(),
            services: "10.96.0.0/12".parse().unwrap(),
            domain: "cluster.local".into(),
        },
        control_planes: vec![Seat { group: "control-1".into(), pool: "control".into(), zone: ZONE.into() }],
    };
    let subnet = ZoneSubnet { zone: ZONE.into(), range: "10.128.0.0/20".parse().unwrap(), id: Some("subnet-1".into()) };
    Layout {
        cluster_id: "the-id".into(),
        resolved,
        kubernetes: Version { minor: 34, patch: 3 },
        allow: vec!["203.0.113.0/24".parse().unwrap()],
        certificate_names: Vec::new(),
        node_policies: Vec::new(),
        vpc: Some("vpc-1".into()),
        subnets: vec![subnet],
        groups: vec![group("control-1", pool("control", Role::ControlPlane, 1)), group(&workers.name.clone(), workers)],
        batch: 1,
    }
}
