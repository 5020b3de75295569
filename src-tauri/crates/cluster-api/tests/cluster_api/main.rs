//! The backend's decisions, without a server. `tests/cluster_api` holds its objects against the real definitions.

mod choosing;
mod orphans;
mod progress;
mod rendering;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_backends::cloud::books::PoolChoice;
use slipway_clouds::{Site, openstack::delegated::Frontage};
use slipway_cluster_api::{Design, Resolved, kinds::*, live::Live, render};
use slipway_model::{Image, Pool, Profile, Size, Version};

const SITE: &str = "account: a, region: r, size: m1, image: kube";

/// `workers` are more keys of the pool `workers`, and `rest` is what follows that pool.
fn profile(workers: &str, rest: &str) -> String {
    let control = format!("{{name: control, role: control-plane, {SITE}, count: 3}}");
    let workers = format!("{{name: workers, role: worker, {SITE}, {workers}}}");
    format!("name: demo\nbackend: cluster-api\nhost: hub\npools:\n  - {control}\n  - {workers}\n{rest}")
}

fn design(workers: &str, rest: &str) -> Design {
    let profile = Profile::parse(&profile(workers, rest)).unwrap();
    let choice = PoolChoice {
        size: Size { id: "m1".into(), reference: Some("7".into()), cores: 4, memory_bytes: 8 << 30, ..Size::default() },
        image: Image { id: "image-1".into(), ..Image::default() },
        asked: (None, None),
        zones: Vec::new(),
    };
    let frontage = Frontage { balancer_provider: "amphora".into(), external_network: Some("out".into()), router: None };
    Design {
        choices: profile.pools.iter().map(|pool| (pool.name.clone(), choice.clone())).collect(),
        profile,
        site: Site {
            cluster_id: "11111111-2222-4333-8444-555555555555".into(),
            stem: "demo-ab12".into(),
            region: "r".into(),
            range: "10.128.0.0/16".parse().unwrap(),
            allow: vec!["203.0.113.0/24".parse().unwrap()],
            ..Site::default()
        },
        gpus: BTreeMap::new(),
        resolved: Resolved { frontage, ..Resolved::default() },
        kubernetes: Version { minor: 34, patch: 3 },
        management_ranges: vec!["198.51.100.7/32".parse().unwrap()],
        nameservers: Vec::new(),
    }
}

fn workers(design: &Design) -> &Pool {
    &design.profile.pools[1]
}

fn add(live: &mut Live, object: Value) {
    let kinds = [CONTROL_PLANE, DEPLOYMENT, MACHINE_SET, MACHINE, OPENSTACK_MACHINE, MACHINE_TEMPLATE, CONFIG_TEMPLATE];
    let kind = kinds.into_iter().find(|kind| object["kind"] == kind.name).unwrap();
    live.0.entry(kind).or_default().push(object);
}

/// All the design's pools, as just applied.
fn applied(design: &Design) -> Live {
    let mut live = Live::default();
    for pool in &design.profile.pools {
        let objects = render::pool(design, pool, None);
        let (mut group, _) = render::with_replicas(&objects, None);
        group["metadata"]["generation"] = json!(1);
        group["status"] = json!({"observedGeneration": 1});
        objects.templates.into_iter().chain([group]).for_each(|object| add(&mut live, object));
    }
    live
}
