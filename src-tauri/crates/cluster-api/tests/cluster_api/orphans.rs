use serde_json::json;
use slipway_cluster_api::{Design, kinds::*, live::Live, orphans, render};

use crate::{SITE, add, applied, design, workers};

/// The pool `extra` has left the profile.
fn after_removal() -> (Design, Live, String) {
    let before = design("count: 1", &format!("  - {{name: extra, role: worker, {SITE}, count: 1}}"));
    (design("count: 1", ""), applied(&before), render::pool(&before, &before.profile.pools[2], None).template_name)
}

fn drop_deployment(live: &mut Live, name: &str) {
    live.0.get_mut(&DEPLOYMENT).unwrap().retain(|each| name_of(each) != name);
}

#[test]
fn a_removed_pool_goes_first_and_then_exactly_its_templates() {
    let (design, mut live, template) = after_removal();
    let going: Vec<_> = orphans::deployments(&design, &live).into_iter().map(name_of).collect();
    assert_eq!(going, ["demo-ab12-extra"]);
    assert!(orphans::templates(&design, &live).unwrap().is_empty());
    drop_deployment(&mut live, "demo-ab12-extra");
    let expected = [(MACHINE_TEMPLATE, template.clone()), (CONFIG_TEMPLATE, template)];
    assert_eq!(orphans::templates(&design, &live).unwrap(), expected);
}

#[test]
fn nothing_goes_while_a_pool_of_the_profile_is_missing() {
    let (design, mut live, _) = after_removal();
    assert_eq!(orphans::guard(&design, &live), Ok(()));
    drop_deployment(&mut live, "demo-ab12-workers");
    assert_eq!(orphans::guard(&design, &live).unwrap_err().subject.as_deref(), Some("workers"));
    assert!(orphans::templates(&design, &live).is_err());

    let mut headless = applied(&design);
    headless.0.remove(&CONTROL_PLANE);
    assert_eq!(orphans::templates(&design, &headless).unwrap_err().subject.as_deref(), Some("control"));
}

#[test]
fn what_others_made_stays_with_the_templates_that_it_names() {
    let (design, mut live, _) = after_removal();
    live.0.get_mut(&DEPLOYMENT).unwrap()[1]["metadata"]["labels"] = json!({});
    add(&mut live, json!({"kind": "OpenStackMachineTemplate", "metadata": {"name": "theirs"}}));
    let wanted: Vec<_> =
        design.profile.pools.iter().map(|pool| render::pool(&design, pool, None).template_name).collect();
    assert!(orphans::deployments(&design, &live).is_empty());
    assert!(orphans::templates(&design, &live).unwrap().is_empty());
    assert!(orphans::templates_to_be(&design, &live, &[&wanted[0], &wanted[1]]).unwrap().is_empty());
}

#[test]
fn an_earlier_template_stays_while_a_set_has_machines_of_it() {
    let (old, new) = (design("count: 1", ""), design("count: 1, disk: 90", ""));
    let (earlier, mut live) = (render::pool(&old, workers(&old), None), applied(&new));
    earlier.templates.into_iter().for_each(|template| add(&mut live, template));
    add(&mut live, json!({"kind": "MachineSet", "spec": earlier.group["spec"], "status": {"replicas": 1}}));
    assert!(orphans::templates(&new, &live).unwrap().is_empty());
    live.0.get_mut(&MACHINE_SET).unwrap()[0]["status"]["replicas"] = json!(0);
    assert_eq!(orphans::templates(&new, &live).unwrap().len(), 2);
}

#[test]
fn a_reference_that_cannot_be_read_stops_it() {
    let (design, mut live, _) = after_removal();
    add(&mut live, json!({"kind": "MachineDeployment", "metadata": {"name": "odd"}}));
    assert_eq!(orphans::templates(&design, &live).unwrap_err().subject.as_deref(), Some("odd"));
}
