//! What the host's scheduler is told. All of a tenant's namespaces are one there, so a label stands for each.

use serde_json::{Value, json};
use slipway_model::profile::Allowance;

use crate::{
    Settings,
    json::{each_at, fields, items, name, push, set, take, text},
    names::NAMESPACE,
};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
/// Every pod has tolerations for these, which say how long it stays on a node that is down.
const OUTAGES: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub fn is_schedulable(node: &Value) -> bool {
    let is_down = items(&node["spec"]["taints"]).iter().any(|taint| OUTAGES.contains(&text(&taint["key"])));
    node["spec"]["unschedulable"] != true && !is_down
}

fn for_each_term(spec: &mut Value, act: &mut dyn FnMut(&mut Value)) {
    for kind in ["podAffinity", "podAntiAffinity"] {
        for path in [format!("{REQUIRED}/*"), format!("{PREFERRED}/*/podAffinityTerm")] {
            for term in each_at(spec, &format!("affinity/{kind}/{path}")) {
                act(term);
            }
        }
    }
}

pub fn selects_namespaces(pod: &Value) -> bool {
    let mut selects = false;
    for_each_term(&mut pod["spec"].clone(), &mut |term: &mut Value| selects |= !term["namespaceSelector"].is_null());
    selects
}

pub fn narrow(settings: &Settings, original: &Value, namespaces: &Value, spec: &mut Value) {
    let own = &original["metadata"]["namespace"];
    for_each_term(spec, &mut |term: &mut Value| {
        let (listed, selector) = (take(term, "namespaces"), take(term, "namespaceSelector"));
        let mut within = items(&listed).to_vec();
        if selector.is_null() && within.is_empty() {
            within.push(own.clone());
        }
        for namespace in items(namespaces) {
            if !selector.is_null() && selects(&selector, &namespace["metadata"]["labels"]) {
                within.push(name(namespace).into());
            }
        }
        // An empty selector also takes the namespaces that come later.
        let takes_all = selector.as_object().is_some_and(|parts| parts.is_empty());
        confine(term, original, (!takes_all).then_some(within));
    });
    for constraint in each_at(spec, "topologySpreadConstraints/*") {
        confine(constraint, original, Some(vec![own.clone()]));
    }
    let is_allowed =
        |toleration: &&Value| settings.allows(Allowance::Tolerations) || OUTAGES.contains(&text(&toleration["key"]));
    set(spec, "tolerations", items(&original["spec"]["tolerations"]).iter().filter(is_allowed).cloned().collect());
    if let Some(node) = original["spec"]["nodeName"].as_str() {
        tie_to(node, spec);
    }
}

/// Limits the term's selector to pods from these namespaces.
fn confine(term: &mut Value, original: &Value, namespaces: Option<Vec<Value>>) {
    let mut requirements = Vec::new();
    // An API server that has merged these keys into the selector leaves both, and another refuses a pod with both.
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for key in items(&take(term, list)) {
            if let Some(value) = original["metadata"]["labels"].get(text(key)) {
                requirements.push(json!({"key": key, "operator": operator, "values": [value]}));
            }
        }
    }
    // Without a selector, a term matches no pod.
    if term["labelSelector"].is_null() || namespaces.as_ref().is_some_and(Vec::is_empty) {
        take(term, "labelSelector");
        return;
    }
    requirements.extend(namespaces.map(|values| json!({"key": NAMESPACE, "operator": "In", "values": values})));
    for requirement in requirements {
        if !items(&term["labelSelector"]["matchExpressions"]).contains(&requirement) {
            push(&mut term["labelSelector"], "matchExpressions", requirement);
        }
    }
}

fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |requirement: &Value| {
        let value = &labels[text(&requirement["key"])];
        match text(&requirement["operator"]) {
            "In" => items(&requirement["values"]).contains(value),
            "NotIn" => !items(&requirement["values"]).contains(value),
            "Exists" => !value.is_null(),
            _ => value.is_null(),
        }
    };
    fields(&selector["matchLabels"]).iter().all(|(key, value)| labels[key] == *value)
        && items(&selector["matchExpressions"]).iter().all(holds)
}

/// `nodeName` itself would pass the scheduler by, and with it the node's taints and cordon.
fn tie_to(node: &str, spec: &mut Value) {
    let required = &mut spec["affinity"]["nodeAffinity"][REQUIRED];
    if items(&required["nodeSelectorTerms"]).is_empty() {
        required["nodeSelectorTerms"] = json!([{}]);
    }
    for term in each_at(required, "nodeSelectorTerms/*") {
        push(term, "matchFields", json!({"key": "metadata.name", "operator": "In", "values": [node]}));
    }
}
