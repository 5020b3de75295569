//! Keeps a host's plan from silently destroying the nodes on which its tenants have etcd's folders.

use slipway_backends::{Context, cloud::TERMINATE, kubeadm::layout::Member};
use slipway_model::*;

use crate::design::Resolved;

#[derive(Debug, PartialEq)]
enum Fate {
    Untouched,
    AtRisk,
    Removed,
}

/// Refuses a plan that removes such a node for good, and adds a warning to one that may.
pub fn guard_tenants(context: &Context, host: &ClusterRecord, plan: &mut Plan) -> Result<()> {
    let is_tenant = |record: &ClusterRecord| {
        record.profile.backend() == BackendKind::Nested
            && record.profile.host.as_deref().map(str::trim) == Some(host.profile.name.as_str())
    };
    let tenants: Vec<ClusterRecord> = context.store.clusters()?.into_iter().filter(is_tenant).collect();
    if tenants.is_empty() {
        return Ok(());
    }
    let names_machines = host.profile.backend() == BackendKind::Kubeadm;
    let members = if names_machines { Member::recorded(context, host)? } else { Vec::new() };
    let mut refusals = Vec::new();
    for tenant in &tenants {
        let Some(resolved) = Resolved::of(tenant)? else { continue };
        let name = &tenant.profile.name;
        for node in resolved.fixed.storage.nodes() {
            let addresses = members.iter().filter(|member| member.node == node).map(|member| member.address.as_str());
            let subjects: Vec<&str> = addresses.chain([node.as_str()]).collect();
            let keeps = format!("The tenant {name} keeps etcd's data in a folder on {node}");
            match fate(plan.kind, &plan.changes, &subjects, names_machines) {
                Fate::Untouched => {}
                Fate::AtRisk => plan.warnings.push(
                    Error::new(ErrorCode::Preflight, format!("{keeps}, which this plan may take away."))
                        .about(&node)
                        .remedy("The data outlives this only if the node keeps its disk and its name."),
                ),
                Fate::Removed => refusals.push(
                    Error::new(ErrorCode::Conflict, format!("{keeps}, which this plan removes for good."))
                        .about(&node)
                        .remedy(format!("Keep that node, or first delete or forget {name}.")),
                ),
            }
        }
    }
    Error::all(refusals)
}

/// `subjects` are the node's names in a plan. Without `names_machines`, a pool's change may take any of its nodes.
fn fate(kind: OperationKind, changes: &[Change], subjects: &[&str], names_machines: bool) -> Fate {
    let removals = changes.iter().filter(|change| change.action == Action::Remove);
    let (own, others): (Vec<&Change>, Vec<&Change>) =
        removals.partition(|change| subjects.contains(&change.subject.as_str()));
    let step = |wanted: &str| own.iter().find(|change| change.step.rsplit('/').next() == Some(wanted)).copied();
    // Refusing to drop a machine that is lost already would save nothing, and keep the host from being mended.
    let is_deleted = step(TERMINATE).is_some_and(|change| !change.summary.starts_with("Drop the machine"));
    let leaves = kind != OperationKind::Rotate && step("reset").is_some() && step("leave").is_some();
    if kind != OperationKind::Restore && (is_deleted || leaves || step("replace").is_some()) {
        return Fate::Removed;
    }
    let may_be_among = !names_machines && others.iter().any(|change| !change.subject.starts_with("add-on "));
    if own.is_empty() && !may_be_among { Fate::Untouched } else { Fate::AtRisk }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fate_of(kind: OperationKind, subject: &str, steps: &[&str], names_machines: bool) -> Fate {
        let removal = |step: &&str| Change {
            action: Action::Remove,
            subject: subject.into(),
            step: format!("{subject}/{step}"),
            summary: "Delete it".into(),
        };
        let changes: Vec<Change> = steps.iter().map(removal).collect();
        fate(kind, &changes, &["10.0.0.2", "two"], names_machines)
    }

    #[test]
    fn only_a_node_that_certainly_goes_is_refused() {
        let (update, rotate) = (OperationKind::Update, OperationKind::Rotate);
        assert_eq!(fate_of(update, "10.0.0.2", &["drain", "reset", "leave"], true), Fate::Removed);
        assert_eq!(fate_of(rotate, "two", &[TERMINATE], true), Fate::Removed);
        assert_eq!(fate_of(rotate, "two", &["replace"], false), Fate::Removed);
        assert_eq!(fate_of(rotate, "10.0.0.2", &["reset", "leave"], true), Fate::AtRisk);
        assert_eq!(fate_of(update, "10.0.0.2", &["leave"], true), Fate::AtRisk);
        assert_eq!(fate_of(update, "workers", &["pool"], false), Fate::AtRisk);
        assert_eq!(fate_of(update, "10.0.0.3", &["reset", "leave"], true), Fate::Untouched);
        assert_eq!(fate_of(update, "add-on shop", &["addon-remove"], false), Fate::Untouched);
    }
}
