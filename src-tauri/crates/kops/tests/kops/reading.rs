use serde_json::{Value, json};
use slipway_kops::reports::*;
use slipway_model::{Action, ErrorCode};

use crate::NAME;

fn planned(address: &str, action: &str) -> String {
    json!({"@message": "m", "type": "planned_change", "change": {"resource": {"addr": address}, "action": action}})
        .to_string()
}

fn state(output: Option<&str>, attributes: Value) -> String {
    let resource =
        json!({"mode": "managed", "type": "aws_lb", "name": "api", "instances": [{"attributes": attributes}]});
    json!({"outputs": {"cluster_name": {"value": output}}, "resources": [resource]}).to_string()
}

#[test]
fn a_replacement_is_a_removal_and_half_a_plan_is_none() {
    let lines = [planned("aws_lb.b", "replace"), planned("aws_iam_role.a", "create"), planned("data.x.y", "read")];
    let (half, end) = (lines.join("\n"), json!({"type": "change_summary"}));
    let changes = planned_changes(&format!("{half}\n{end}\n")).unwrap();
    let shown: Vec<_> = changes.iter().map(|change| (change.action(), change.summary())).collect();
    assert_eq!(shown[0], (Action::Add, "Create the IAM role".to_owned()));
    assert_eq!(shown[1..], [(Action::Remove, "Destroy the load balancer, and create it anew".to_owned())]);
    assert_eq!(planned_changes(&half), None);
    assert_eq!(planned_changes(&format!("{}\n{end}", planned("aws_lb.b", "remove"))), None);
}

#[test]
fn only_a_state_that_names_the_cluster_is_taken() {
    let tagged = |cluster: &str| json!({"tags": {"KubernetesCluster": cluster}});
    assert!(addresses_in_state("", NAME).unwrap().is_empty());
    assert!(addresses_in_state(r#"{"outputs": {}, "resources": []}"#, NAME).unwrap().is_empty());
    for own in
        [state(Some(NAME), json!({})), state(None, tagged(NAME)), state(None, json!({"key": format!("{NAME}/a")}))]
    {
        assert_eq!(addresses_in_state(&own, NAME).unwrap(), ["aws_lb.api"]);
    }
    for foreign in [state(Some("other"), tagged(NAME)), state(Some(NAME), tagged("other")), state(None, json!({}))] {
        assert_eq!(addresses_in_state(&foreign, NAME).unwrap_err().code, ErrorCode::Conflict, "{foreign}");
    }
}

#[test]
fn a_failure_is_told_without_the_log_before_it() {
    let printed = "I0101 00:00:00.0 1 executor.go:113] Tasks: 0 done\nError: spec.image: Invalid value:\n  \"x\"\n";
    assert_eq!(last_words(printed), "spec.image: Invalid value: \"x\"");
    let diagnostic =
        |severity: &str| json!({"diagnostic": {"severity": severity, "summary": severity, "detail": "Why."}});
    assert_eq!(terraform_failure(&format!("{}\n{}", diagnostic("warning"), diagnostic("error")), ""), "error: Why");
}

#[test]
fn kops_tables_are_read_whatever_their_padding() {
    let rolling =
        "NAME\t\tSTATUS\t\tNEEDUPDATE\ncontrol-1\tReady\t\t0\nworkers\t\tNeedsUpdate\t2\n\nMust specify --yes.\n";
    assert_eq!(outdated_groups(rolling), ["workers"]);
    let deleting = "TYPE\t\tNAME\tID\nvolume\t\t\tvol-1\nsecurity-group\ttwo words\tsg-1\n\nMust specify --yes\n";
    let ids: Vec<_> = tagged_resources(deleting).unwrap().into_iter().map(|each| each.id).collect();
    assert_eq!(ids, ["vol-1", "sg-1"]);
    assert_eq!(tagged_resources("No cloud resources to delete\n\nMust specify --yes\n"), Some(Vec::new()));
    assert_eq!(tagged_resources("Something else\n"), None);
}

#[test]
fn a_validation_without_a_verdict_is_no_success() {
    assert_eq!(validation_failures(r#"{"nodes": [{"name": "i-1"}]}"#, None), Some(Vec::new()));
    assert_eq!(validation_failures(r#"{"failures": [{"type": "Node", "message": "late"}]}"#, None).unwrap(), ["late"]);
    assert_eq!(validation_failures("", None), None);
}

#[test]
fn a_validation_of_some_groups_passes_over_the_rest() {
    let of = |group: &str| json!({"message": group, "instanceGroup": {"metadata": {"name": group}}});
    let verdict = json!({"failures": [of("old"), of("new"), {"type": "Pod", "message": "pending"}]}).to_string();
    assert_eq!(validation_failures(&verdict, Some(["new".to_owned()].as_slice())).unwrap(), ["new"]);
    assert_eq!(validation_failures(&verdict, None).unwrap().len(), 3);
}

#[test]
fn a_lock_is_explained_with_its_holder_and_the_way_out() {
    let written =
        json!({"ID": "1f", "Operation": "OperationTypeApply", "Who": "ops@desk", "Created": "2026-08-01T10:20:30.5Z"});
    let error = serde_json::from_value::<Lock>(written).unwrap().explanation("demo");
    assert!(error.cause.contains("1f, which ops@desk took at 2026-08-01 10:20:30 UTC"), "{error}");
    assert!(error.remedy.unwrap().contains("slipway unlock demo"));
}
