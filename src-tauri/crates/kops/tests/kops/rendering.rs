use serde_json::json;
use slipway_kops::{check_upgrade, refresh::pool_as_registered, spec};
use slipway_model::*;

use crate::{NAME, layout, pool};

fn detailed() -> Pool {
    Pool {
        labels: Some([("team".to_owned(), "shop".to_owned())].into()),
        taints: Some(vec!["gpu=yes:noschedule".into()]),
        max_pods: Some(200),
        min: Some(1),
        max: Some(5),
        ..pool("workers", Role::Worker, 2)
    }
}

#[test]
fn the_cluster_is_marked_and_open_only_to_the_allowed_ranges() {
    let layout = layout(pool("workers", Role::Worker, 2));
    let cluster = spec::cluster(&layout, &layout.resolved.store.url());
    let spec = &cluster["spec"];
    assert_eq!(spec["configBase"], format!("s3://ours/kops/{NAME}"));
    assert_eq!(spec["cloudLabels"], json!({"slipway-cluster": "the-id"}));
    assert_eq!(spec["kubernetesApiAccess"], json!(["203.0.113.0/24"]));
    assert!(spec["sshAccess"].is_null() && spec["clusterAutoscaler"].is_null());
    assert_eq!(spec["etcdClusters"][1]["etcdMembers"][0]["instanceGroup"], "control-1");
    assert!(!layout.resolved.state_key().starts_with(&layout.resolved.prefix()));
}

#[test]
fn a_pools_keys_reach_its_instance_group() {
    let layout = layout(detailed());
    let group = spec::instance_group(&layout, &layout.groups[1]);
    let spec = &group["spec"];
    assert_eq!((&spec["minSize"], &spec["maxSize"], &spec["autoscale"]), (&json!(1), &json!(5), &json!(true)));
    assert_eq!(spec["taints"], json!(["gpu=yes:NoSchedule"]));
    assert_eq!((&spec["kubelet"]["maxPods"], &spec["nodeLabels"]["team"]), (&json!(200), &json!("shop")));
    assert_eq!(spec["instanceMetadata"]["httpTokens"], "required");
    assert_eq!(spec::cluster(&layout, "s3://ours")["spec"]["clusterAutoscaler"]["enabled"], true);
}

#[test]
fn what_kops_fills_in_is_no_difference_but_a_dropped_taint_is() {
    let (before, now) =
        (layout(detailed()), layout(Pool { taints: None, size: Some("m5.large".into()), ..detailed() }));
    let wanted = spec::cluster(&before, "s3://ours");
    let mut registered = wanted.clone();
    registered["spec"]["etcdClusters"][0]["manager"] = json!({"backupRetentionDays": 90});
    assert!(spec::differences(&wanted, &registered).is_empty());
    let [old, new] = [&before, &now].map(|layout| spec::instance_group(layout, &layout.groups[1]));
    assert_eq!(
        spec::differences(&new, &old),
        ["machineType from t3.medium to m5.large", r#"taints from ["gpu=yes:NoSchedule"] to nothing"#]
    );
}

#[test]
fn a_group_owns_its_own_resources_and_not_those_of_a_longer_name() {
    let layout = layout(pool("2nd", Role::Worker, 1));
    let (control, workers) = (&layout.groups[0], &layout.groups[1]);
    assert_eq!(control.template_address(NAME), "aws_launch_template.control-1-masters-demo-ab12-kops-k8s-local");
    for address in [
        "aws_autoscaling_group.prefix_2nd-demo-ab12-kops-k8s-local",
        "aws_s3_object.nodeupconfig-2nd",
        "aws_autoscaling_lifecycle_hook.prefix_2nd-NTHLifecycleHook",
    ] {
        assert!(workers.owns(NAME, address) && !control.owns(NAME, address), "{address}");
    }
    assert!(!workers.owns(NAME, "aws_s3_object.nodeupconfig-2nd-b"));
}

#[test]
fn refreshing_keeps_the_users_words_and_takes_what_has_changed() {
    let layout = layout(detailed());
    let mut group = spec::instance_group(&layout, &layout.groups[1]);
    assert_eq!(pool_as_registered(&detailed(), &group, Some("ami-1"), Some(2)), detailed());
    group["spec"]["image"] = "ami-2".into();
    group["spec"]["maxSize"] = json!(9);
    let live = pool_as_registered(&detailed(), &group, Some("ami-1"), Some(7));
    assert_eq!(live, Pool { image: Some("ami-2".into()), count: Some(7), max: Some(9), ..detailed() });
}

#[test]
fn an_upgrade_goes_up_by_one_minor_from_the_oldest_node() {
    let release = |minor| Version { minor, patch: 1 };
    assert!(check_upgrade(&[release(34), release(35)], release(35)).is_ok());
    let too_far = check_upgrade(&[release(34), release(35)], release(36)).unwrap_err();
    assert_eq!(too_far.remedy.as_deref(), Some("Apply 1.35 first."));
    assert!(check_upgrade(&[release(35)], release(34)).unwrap_err().cause.contains("downgraded"));
}

#[test]
fn a_profile_that_kops_could_not_take_is_refused_at_its_key() {
    let site = "account: a, region: r, size: s, count: 1";
    for (workers, state, key) in [
        ("control-1", "s3://ours", "pools[1].name"),
        ("workers", "s3://ours/a//b", "kops.state"),
        ("workers", "s3://ours/../b", "kops.state"),
    ] {
        let pools =
            format!("[{{name: control, role: control-plane, {site}}}, {{name: {workers}, role: worker, {site}}}]");
        let text = format!("name: demo\nbackend: kops\nkops: {{state: '{state}'}}\npools: {pools}\n");
        let error = Profile::parse(&text).unwrap_err();
        assert!(error.subject.as_ref().is_some_and(|subject| subject.contains(key)), "{error}");
    }
}

#[test]
fn the_workers_policies_are_rendered_and_their_removal_is_a_difference() {
    let (mut layout, arn) = (layout(detailed()), "arn:aws:iam::123456789012:policy/team/backups");
    let without = spec::cluster(&layout, "s3://ours");
    layout.node_policies = vec![arn.into()];
    let with = spec::cluster(&layout, "s3://ours");
    assert_eq!(with["spec"]["externalPolicies"], json!({"node": [arn]}));
    assert_eq!(
        spec::differences(&without, &with),
        [format!(r#"externalPolicies from {{"node":["{arn}"]}} to nothing"#)]
    );
}
