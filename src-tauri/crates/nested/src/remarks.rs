//! What a plan says besides its changes.

use slipway_backends::{choice, today};
use slipway_model::{profile::TenantAccess, *};
use slipway_store::now;

use crate::{
    certificates::Due,
    choose::declared_pods,
    design::{FOLDERS, Storage},
    pause::is_paused,
    work::Work,
};

pub fn choices(work: &Work) -> Vec<Choice> {
    let (design, resolved) = (&work.design, &work.design.resolved);
    let access = match resolved.tenancy.access {
        TenantAccess::NodePort => format!("a node port at {}", resolved.entrances.join(", ")),
        TenantAccess::LoadBalancer => "a balancer of the host's".into(),
        TenantAccess::PortForward => format!("a port-forward, which `slipway tunnel {}` holds", design.name),
    };
    let syncer = match &resolved.loaded {
        Some(loaded) => format!("in the host, on {}", loaded.nodes.join(" or ")),
        None if design.syncs_in_host() => "in the host, from your registry".into(),
        None => "in Slipway, on this computer".into(),
    };
    vec![
        choice("Kubernetes", resolved.kubernetes.to_string()),
        choice("Host", work.host.name()),
        choice("Service range", resolved.services.to_string()),
        choice("Access", access),
        choice("etcd's data", resolved.tenancy.storage.as_str()),
        choice("Syncer", syncer),
    ]
}

pub fn warnings(work: &Work, kind: OperationKind, due: &Due) -> Result<Vec<Error>> {
    let (design, resolved, host) = (&work.design, &work.design.resolved, work.host.name());
    let warning = |cause: String, remedy: &str| Error::new(ErrorCode::Preflight, cause).about(host).remedy(remedy);
    let mut all = Vec::from_iter(resolved.kubernetes.end_of_life_warning(today()));
    if kind == OperationKind::Update && is_paused(&work.context, &work.record)? {
        let waking = Error::new(ErrorCode::Preflight, "The cluster is paused, and applying its profile wakes it.");
        all.push(waking.about(&design.name));
    }
    if matches!(resolved.fixed.storage, Storage::Folders(_)) {
        let cause = format!(
            "The host had no default storage class, so etcd's data is in {FOLDERS} on {}, and is lost with that. \
             While it has no class, the tenant's claims stay Pending.",
            resolved.fixed.storage.nodes().join(", ")
        );
        all.push(warning(cause, "For data that outlives a node, give the host a class before you create the cluster."));
    }
    let remedy = "Host tenants that do not trust each other on a cluster with calico, canal or cilium.";
    match resolved.tenancy.policies_enforced {
        Some(true) => {}
        Some(false) => {
            let cause = "Its network enforces no policies, so tenants can reach each other's pods, and the host's.";
            all.push(warning(cause.into(), remedy));
        }
        None => {
            let cause =
                "Slipway cannot tell whether its network enforces policies. If not, tenants can reach each other.";
            all.push(warning(cause.into(), remedy));
        }
    }
    if resolved.tenancy.policies_enforced != Some(false) && declared_pods(&work.host.record).is_none() {
        let cause = "Its pod range is not declared, so policies may not keep the tenant's pods and other pods apart.";
        let remedy = "Slipway goes by the nodes' `podCIDRs`. Check that those hold the address of every pod.";
        all.push(warning(cause.into(), remedy));
    }
    if !design.syncs_in_host() {
        let cause = format!(
            "The syncer runs on this computer. Pods sync only while Slipway is open or `slipway sync {}` runs, \
             and their logs, exec and port-forward do not work.",
            design.name
        );
        let remedy = "Push the image of `slipway sync --write-image` to a registry, give it as \
            `nested.templates.syncer.image`, and leave `nested.syncer` out.";
        all.push(warning(cause, remedy).about(&design.name));
    }
    let expiry = work.context.store.expiry(&design.id)?.filter(|_| due.components.len() < design.components().len());
    all.extend(expiry.and_then(|expires_at| expiry_warning(&design.name, expires_at, now())));
    Ok(all)
}
