use serde_json::{Value, json};
use slipway_cluster_api::{Design, compare::differs, gpus::Gpus, render};
use slipway_model::{
    CloudNetwork, Secret, Subnet,
    profile::{LONGEST_CLOUD_POOL_NAME, is_name},
};

use crate::{design, workers};

fn names(design: &Design) -> Vec<String> {
    design.profile.pools.iter().map(|pool| render::pool(design, pool, None).template_name).collect()
}

#[test]
fn the_allow_list_always_has_the_management_cluster_and_ssh_only_the_users_ranges() {
    let spec = render::openstack_cluster(&design("count: 2", "clusterApi: {sshKey: ops}"))["spec"].take();
    assert_eq!(spec["apiServerLoadBalancer"]["allowedCIDRs"], json!(["198.51.100.7/32", "203.0.113.0/24"]));
    let rules = spec["managedSecurityGroups"]["allNodesSecurityGroupRules"].as_array().unwrap();
    assert_eq!(rules.len(), 1);
    assert_eq!((&rules[0]["remoteIPPrefix"], &rules[0]["portRangeMax"]), (&json!("203.0.113.0/24"), &json!(22)));

    let keyless = render::openstack_cluster(&design("count: 2", ""));
    assert_eq!(keyless["spec"]["managedSecurityGroups"], json!({"allowAllInClusterTraffic": true}));
}

#[test]
fn a_network_of_the_users_is_named_and_never_managed() {
    let mut design = design("count: 2", "");
    let subnets = vec![Subnet { id: "subnet-1".into(), ..Subnet::default() }];
    design.site.existing = Some(CloudNetwork { id: "net-1".into(), name: "theirs".into(), subnets });
    design.resolved.frontage.external_network = None;
    let spec = render::openstack_cluster(&design)["spec"].take();
    assert_eq!((&spec["network"], &spec["subnets"]), (&json!({"id": "net-1"}), &json!([{"id": "subnet-1"}])));
    assert!(["managedSubnets", "externalNetwork", "router"].iter().all(|key| spec.get(key).is_none()), "{spec}");
    assert!(spec["disableExternalNetwork"] == true && spec["disableAPIServerFloatingIP"] == true);
}

#[test]
fn only_what_a_machine_is_made_from_gives_new_templates() {
    let before = names(&design("count: 2", ""));
    let changed =
        |design: &Design| -> Vec<bool> { names(design).iter().zip(&before).map(|(new, old)| new != old).collect() };
    for (keys, rest, expected) in [
        ("count: 5, max: 9", "upgrade: {batch: 3}\ndrain: {force: true}", [false, false]),
        ("count: 2, disk: 80", "", [false, true]),
        ("count: 2, labels: {team: a}", "", [false, true]),
        ("count: 2, files: [{path: /etc/motd, content: hi}]", "", [false, true]),
        ("count: 2", "api: {names: [k8s.example.com]}", [true, false]),
        ("count: 2", "clusterApi: {serverGroup: none}", [true, false]),
    ] {
        assert_eq!(changed(&design(keys, rest)), expected, "{keys} {rest}");
    }
    let (mut rotated, mut upgraded) = (design("count: 2", ""), design("count: 2", ""));
    rotated.resolved.rotations.insert("workers".into(), 1);
    upgraded.kubernetes.patch += 1;
    assert_eq!((changed(&rotated), changed(&upgraded)), (vec![false, true], vec![true, true]));
}

#[test]
fn the_longest_names_fit_a_label_and_no_two_pools_or_clusters_share_one() {
    let derived = |last: char| {
        let name = format!("{}{last}", "p".repeat(LONGEST_CLOUD_POOL_NAME - 1));
        let mut design = design("count: 1", "");
        // A stem has up to 19 letters of the cluster's name.
        design.site.stem = format!("{}-ab12", "c".repeat(19));
        let choice = design.choice(workers(&design)).clone();
        design.choices.insert(name.clone(), choice);
        design.profile.pools[1].name = name;
        let objects = render::pool(&design, workers(&design), None);
        [objects.group["metadata"]["name"].as_str().unwrap().to_owned(), objects.template_name]
    };
    let (first, second, mut cluster) = (derived('a'), derived('b'), design("count: 1", ""));
    let namespace = cluster.namespace();
    assert!(first.iter().chain([&namespace]).all(|name| is_name(name)), "{first:?} {namespace}");
    assert!(first.iter().all(|name| !second.contains(name)), "{first:?}");

    cluster.site.cluster_id.replace_range(35.., "6");
    assert_ne!(cluster.namespace(), namespace);
}

#[test]
fn a_kubelet_gets_only_the_labels_that_it_may_set_and_files_are_no_templates() {
    let keys = "count: 1, labels: {team: a, node-role.kubernetes.io/gpu: x}, files: [{path: /a, content: '{{ b }}'}]";
    let design = design(keys, "");
    let objects = render::pool(&design, workers(&design), None);
    let config = &objects.templates[1]["spec"]["template"]["spec"];
    let arguments = config["joinConfiguration"]["nodeRegistration"]["kubeletExtraArgs"].as_array().unwrap();
    let labels = arguments.iter().find(|each| each["name"] == "node-labels").unwrap()["value"].as_str().unwrap();
    assert!(labels.contains("team=a") && labels.contains("slipway.dev/pool=workers") && !labels.contains("node-role"));
    assert_eq!(objects.group["spec"]["template"]["metadata"]["labels"]["node-role.kubernetes.io/gpu"], "x");
    assert_eq!(config["files"][0]["content"], "e3sgYiB9fQ==");
}

#[test]
fn a_control_plane_keeps_kubeadms_taint_beside_ciliums() {
    let design = design("count: 1", "");
    let group = render::pool(&design, &design.profile.pools[0], None).group;
    for part in ["initConfiguration", "joinConfiguration"] {
        let taints = group["spec"]["kubeadmConfigSpec"][part]["nodeRegistration"]["taints"].as_array().unwrap();
        let keys: Vec<_> = taints.iter().filter_map(|taint| taint["key"].as_str()).collect();
        assert_eq!(keys, ["node-role.kubernetes.io/control-plane", "node.cilium.io/agent-not-ready"]);
    }
}

#[test]
fn a_pool_that_grows_from_zero_describes_its_nodes() {
    let mut design = design("count: 0, max: 4, taints: ['gpu:NoSchedule']", "");
    design.gpus.insert("workers".into(), Gpus { resource: "amd.com/gpu".into(), count: 2 });
    let notes = render::pool(&design, workers(&design), None).group["metadata"]["annotations"].take();
    assert_eq!((&notes[render::MIN_SIZE], &notes[render::MAX_SIZE]), (&json!("0"), &json!("4")));
    let hints = ["cpu", "memory", "ephemeral-disk", "gpu-type", "gpu-count", "taints"]
        .map(|key| notes[format!("capacity.cluster-autoscaler.kubernetes.io/{key}")].clone());
    assert_eq!(hints, ["4", "8192Mi", "50Gi", "amd.com/gpu", "2", "gpu=:NoSchedule"].map(Value::from));
}

#[test]
fn what_an_autoscaler_did_stays_until_count_is_edited() {
    let replicas = |before: &str, after: &str| {
        let (before, after) = (design(before, ""), design(after, ""));
        let mut live = render::pool(&before, workers(&before), None).group;
        live["spec"]["replicas"] = json!(6);
        render::with_replicas(&render::pool(&after, workers(&after), None), Some(&live)).1
    };
    assert_eq!(replicas("count: 1, max: 9", "count: 1, max: 9"), 6);
    assert_eq!(replicas("count: 1, max: 9", "count: 1, max: 4"), 4);
    assert_eq!(replicas("count: 1, max: 9", "count: 2, max: 9"), 2);
    assert_eq!(replicas("count: 1", "count: 1"), 1);
}

#[test]
fn a_dropped_key_and_an_edit_differ_and_a_default_does_not() {
    let (plain, keyed) = (design("count: 1", ""), design("count: 1", "clusterApi: {sshKey: ops}"));
    let (wanted, mut live) = (render::openstack_cluster(&plain), render::openstack_cluster(&plain));
    live["spec"]["controlPlaneEndpoint"] = json!({"host": "192.0.2.9", "port": 6443});
    assert!(!differs(&wanted, Some(&live)));
    assert!(differs(&wanted, Some(&render::openstack_cluster(&keyed))));
    live["spec"]["apiServerLoadBalancer"]["allowedCIDRs"][0] = json!("0.0.0.0/0");
    assert!(differs(&wanted, Some(&live)));

    let secret = |authority| render::credentials(&plain.site, &Secret::new("dummy"), authority);
    assert!(differs(&secret(None), Some(&secret(Some("pem")))));
    assert!(secret(None)["metadata"].get("annotations").is_none());
}
