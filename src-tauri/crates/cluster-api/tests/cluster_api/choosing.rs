use serde_json::json;
use slipway_clouds::openstack::delegated::release_in;
use slipway_cluster_api::{gpus, release};
use slipway_model::{Image, Pool, Profile, Version};

use crate::profile;

fn version(minor: u32, patch: u32) -> Version {
    Version { minor, patch }
}

#[test]
fn gpus_come_from_the_flavour_and_an_unknown_maker_is_asked_for() {
    let found = |taint: Option<&str>, specs: &[(&str, &str)]| {
        let pool = Pool { size: Some("g1".into()), taints: taint.map(|it| vec![it.into()]), ..Pool::default() };
        let specs = specs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
        gpus::of(&pool, &specs).map(|found| found.map(|gpus| format!("{} {}", gpus.count, gpus.resource)))
    };
    let (alias, virtual_one) = ("pci_passthrough:alias", ("resources:VGPU", "1"));
    assert_eq!(found(None, &[(alias, "A100:2, connectx:1")]).unwrap().unwrap(), "2 nvidia.com/gpu");
    assert_eq!(found(None, &[(alias, "mi300x:8")]).unwrap().unwrap(), "8 amd.com/gpu");
    assert_eq!(found(None, &[(alias, "connectx:1"), ("resources:VCPU", "4")]), Ok(None));
    assert_eq!(
        found(None, &[virtual_one, ("trait:CUSTOM_NVIDIA_222", "required")]).unwrap().unwrap(),
        "1 nvidia.com/gpu"
    );
    assert_eq!(found(Some("amd.com/gpu:NoSchedule"), &[virtual_one]).unwrap().unwrap(), "1 amd.com/gpu");
    assert!(found(None, &[virtual_one]).unwrap_err().remedy.unwrap().contains("taint"));
}

#[test]
fn an_image_tells_its_release_by_a_property_or_by_its_name() {
    let named = |name: &str| release_in(&json!({"name": name}));
    assert_eq!(release_in(&json!({"name": "kube-v1.33.0", "kube_version": "v1.34.3"})), Some(version(34, 3)));
    assert_eq!(named("ubuntu-24.04-containerd-1.7.2-kube-v1.34.3.qcow2"), Some(version(34, 3)));
    assert_eq!((named("ubuntu-kube-v1.34"), named("Rocky 9.6.1")), (None, None));
    let error = release::check_image(&Image::default(), Some(version(33, 4)), version(34, 3)).unwrap_err();
    assert!(error.remedy.unwrap().contains("kubernetes: 1.33.4"));
}

#[test]
fn an_upgrade_goes_up_by_one_minor_from_the_oldest_machine() {
    let allowed = |running: &[Version], wanted| release::check_upgrade(running, wanted).is_ok();
    assert!(allowed(&[], version(36, 0)) && allowed(&[version(33, 4), version(34, 1)], version(34, 3)));
    assert!(!allowed(&[version(33, 4), version(34, 3)], version(35, 0)));
    assert!(!allowed(&[version(34, 3)], version(34, 2)));
}

#[test]
fn what_the_controllers_or_a_kubelet_would_refuse_is_refused_at_its_key() {
    let large = format!("count: 1, files: [{{path: /a, content: {}}}]", "x".repeat(7681));
    for (text, key) in [
        (profile("count: 1, labels: {kubernetes.io/role: a}", ""), "pools[1].labels"),
        (profile("count: 1, files: [{path: '/etc/{{ a }}', content: b}]", ""), "pools[1].files[0]"),
        (profile(&large, ""), "pools[1].files[0]"),
        (profile("count: 1", "network: {allow: ['2001:db8::/32']}"), "network.allow[0]"),
        (profile("count: 1", "clusterApi: {nodeRange: 10.244.0.0/24}"), "clusterApi.nodeRange"),
        (profile("count: 1", "").replacen("image: kube", "image: ubuntu-24.04", 1), "pools[0].image"),
    ] {
        let error = Profile::parse(&text).unwrap_err();
        assert!(error.subject.as_ref().is_some_and(|subject| subject.ends_with(&format!("({key})"))), "{error}");
    }
}
