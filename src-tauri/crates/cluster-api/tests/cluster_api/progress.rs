use serde_json::{Value, json};
use slipway_cluster_api::{kinds::*, live::Live};
use slipway_model::Result;

use crate::{add, applied, design, workers};

const STAGES: [&str; 3] = ["BootstrapConfigReady", "InfrastructureReady", "Ready"];

/// It has passed this many of the stages.
fn machine(live: &mut Live, name: &str, template: &str, passed: usize) {
    let condition = |(index, kind): (usize, &&str)| {
        let status = if index < passed { "True" } else { "False" };
        json!({"type": kind, "status": status, "message": format!("* {kind}:\n  not yet")})
    };
    let conditions: Vec<Value> = STAGES.iter().enumerate().map(condition).collect();
    let node = (passed == STAGES.len()).then_some(name);
    let metadata = json!({"name": name, "labels": {DEPLOYMENT_LABEL: "demo-ab12-workers"}});
    let (spec, status) =
        (json!({"infrastructureRef": {"name": name}}), json!({"conditions": conditions, "nodeRef": {"name": node}}));
    add(live, json!({"kind": "Machine", "metadata": metadata, "spec": spec, "status": status}));
    let metadata = json!({"name": name, "annotations": {"cluster.x-k8s.io/cloned-from-name": template}});
    add(live, json!({"kind": "OpenStackMachine", "metadata": metadata}));
}

fn with(machines: &[(&str, &str, usize)]) -> Live {
    let mut live = applied(&design("count: 1", ""));
    machines.iter().for_each(|(name, template, passed)| machine(&mut live, name, template, *passed));
    live
}

fn why(live: &Live) -> Result<Option<String>> {
    live.why_unsettled("demo-ab12", workers(&design("count: 1", "")), "new")
}

#[test]
fn a_pool_settles_only_with_its_number_of_ready_machines_from_its_template() {
    let said = |machines: &[(&str, &str, usize)]| why(&with(machines)).unwrap();
    assert_eq!(said(&[]).unwrap(), "the pool to go from 0 machines to 1");
    assert_eq!(said(&[("a", "new", 1)]).unwrap(), "the server of a (InfrastructureReady: not yet)");
    assert_eq!(said(&[("a", "new", 2)]).unwrap(), "a to join");
    assert_eq!(said(&[("a", "old", 3)]).unwrap(), "a to be replaced");
    assert_eq!(said(&[("a", "old", 3), ("b", "new", 3)]).unwrap(), "a to be replaced");
    assert_eq!(said(&[("b", "new", 3)]), None);
}

#[test]
fn an_edit_that_the_controller_has_not_seen_is_waited_for() {
    let mut live = with(&[("a", "new", 3)]);
    live.0.get_mut(&DEPLOYMENT).unwrap()[0]["metadata"]["generation"] = json!(2);
    assert_eq!(why(&live).unwrap().unwrap(), "Cluster API to take up the pool");
}

#[test]
fn a_server_that_never_ran_fails_by_what_its_openstack_server_says() {
    for (state, passed, fails) in [("ERROR", 1, true), ("BUILD", 1, false), ("ERROR", 3, false)] {
        let mut live = with(&[("a", "new", passed)]);
        let conditions = [json!({"type": "InstanceReady", "status": "False", "message": "Quota exceeded"})];
        let status = json!({"instanceState": state, "conditions": conditions});
        live.0.insert(OPENSTACK_SERVER, vec![json!({"metadata": {"name": "a"}, "status": status})]);
        assert_eq!(why(&live).is_err_and(|error| error.cause.contains("Quota exceeded")), fails);
    }
}

#[test]
fn a_machine_that_the_provider_gave_up_on_fails_unless_it_is_being_replaced() {
    for (template, fails) in [("new", true), ("old", false)] {
        let mut live = with(&[("a", template, 1)]);
        live.0.get_mut(&OPENSTACK_MACHINE).unwrap()[0]["status"] = json!({"failureMessage": "No valid host"});
        assert_eq!(why(&live).is_err_and(|error| error.cause.contains("No valid host")), fails);
    }
}
