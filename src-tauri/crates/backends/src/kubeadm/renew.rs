//! Renews every certificate but the authorities', over SSH alone, so that it works when all have expired.
//!
//! All machines get their files first, since etcd needs a majority of good ones. Then control planes restart in turn.

use std::time::Duration;

use slipway_cluster::Authority;
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::now;
use tokio::time::timeout;

use super::{
    access::Gateway,
    authorities::Authorities,
    certificates,
    config::{self, EXTERNAL_PKI},
    etcd, etcd_service, health,
    membership::{self, until},
    observe::{drop_unreachable, look_at_hosts},
    preflight::finding,
    resolving,
    route::Route,
    script::Script,
    site::Site,
    situation::Situation,
};
use crate::{Context, Planned, graph::when};

fn script(function: &str) -> Script {
    Script::for_node(include_str!("scripts/renew.sh")).then(function)
}

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let mut looks = look_at_hosts(context, &record.profile).await;
    let (mut reachable, _) = resolving::learn(context, record.clone(), &looks)?;
    let silent = drop_unreachable(&mut reachable.profile, &mut looks);
    if reachable.profile.count(Role::ControlPlane) == 0 {
        Error::all(silent.iter().map(|(_, error)| error.clone()))?;
    }
    let mut situation = Situation::lay_out(context, reachable, looks).await?;
    situation.refuse_unfinished_restore()?;
    let (layout, lead) = (&situation.layout, situation.layout.lead());
    if !lead.facts.is_member() {
        return Err(finding(
            &layout.name,
            "None of its control planes is part of a cluster.",
            "Let its creation finish, or restore a backup.",
        ));
    }
    let authorities =
        certificates::of_machine(&lead.member.address, &lead.facts).into_iter().filter(|each| each.authority);
    let mut warnings = Vec::new();
    for authority in authorities.filter(|authority| authority.expires_at < now() + 365 * DAY) {
        let cause = format!(
            "The authority {} lasts only until {}, and renewing does not replace it.",
            authority.name,
            day_of(authority.expires_at)
        );
        let found = finding(
            &layout.name,
            cause,
            "Move the workloads to a new cluster, or follow Kubernetes' guide to rotating a CA.",
        );
        if authority.expires_at < now() {
            return Err(found);
        }
        warnings.push(found);
    }
    for machine in layout.machines.iter().filter(|machine| machine.facts.clock_ahead.abs() > DAY) {
        let cause = "Its clock is more than a day from this computer's, and new certificates are dated by it.";
        warnings.push(finding(&machine.member.address, cause, "Set whichever clock is wrong first."));
    }
    if [Role::ControlPlane, Role::Etcd]
        .iter()
        .any(|role| situation.record.profile.count(*role) < record.profile.count(*role))
    {
        let cause =
            "Part of the control plane is down already, so the API may be away for some seconds at each restart.";
        warnings.push(finding(&layout.name, cause, "Bring it back or replace it first, if there is time."));
    }
    warnings.extend(
        silent
            .into_iter()
            .map(|(_, error)| error.remedy("Its certificates are left as they are. Renew again once it is back.")),
    );

    if let Some(identity) = context.saved_identity(&record.id).await? {
        let gateway = Gateway::within(context, layout, identity);
        situation.link.api = timeout(Duration::from_secs(5), gateway.connect()).await.ok().and_then(Result::ok);
    }
    (situation.findings.warnings, situation.record) = (warnings, record.clone());
    situation
        .into_plan(context, OperationKind::Renew, Vec::new(), move |route, _| {
            add_steps(route, record);
            Ok(())
        })
        .await
}

fn add_steps(route: &mut Route, record: ClusterRecord) {
    let layout = route.layout();
    let joined: Vec<_> = route.sites.iter().filter(|site| site.machine().has_joined()).collect();
    for site in &joined {
        let summary = match site.member().role {
            Role::ControlPlane => {
                "Renew the certificates of the control plane, etcd and the kubelet, and restart the kubelet"
            }
            Role::Worker => "Renew the kubelet's certificates and restart it; its pods run on",
            Role::Etcd => "Renew etcd's certificates",
        };
        route.add(
            site,
            site.script_step("renew", "Renew the certificates", 8, renew_files),
            [],
            when(true, Action::Change, summary),
        );
    }
    // A worker that fails must not keep the control plane down.
    let in_control = || joined.iter().filter(|site| site.member().role != Role::Worker);
    let mut after: Vec<_> = in_control().map(|site| site.key("renew")).collect();
    for site in in_control().filter(|site| site.machine().facts.is_etcd_member()) {
        let step = site.plain_step("restart-etcd", "Restart etcd", 4, etcd::with_client(script("restart_etcd")));
        route.add(
            site,
            step,
            after,
            when(true, Action::Change, "Restart etcd, and verify the certificate that it serves"),
        );
        after = vec![site.key("restart-etcd")];
    }
    let away = if layout.control_planes().count() == 1 { ", so that the API is away for some seconds," } else { "" };
    for site in in_control().filter(|site| site.member().is_control_plane()) {
        let step = site.plain_step("restart", "Restart the control plane", 20, script("take_up_certificates"));
        route.add(
            site,
            step,
            after,
            when(
                true,
                Action::Change,
                format!("Restart the control plane{away} and verify the certificates that it serves"),
            ),
        );
        after = vec![site.key("restart")];
    }

    let step = route.sites[0].cluster_step("access", "Renew Slipway's credential", 15, async |site: Site, step| {
        membership::gain_access(site.clone(), step.clone()).await?;
        health::await_leaders(&site, &step).await
    });
    let mut after_access = vec![step.key().to_owned()];
    let summary = "Replace Slipway's own credential. Kubeconfigs exported earlier keep their old dates";
    route.graph.add(&layout.name, step, after, when(true, Action::Change, summary));
    for site in joined.iter().filter(|site| site.member().is_node()) {
        let step = site.wait_step("ready", "Wait until Ready", 5, membership::await_ready);
        route.add(
            site,
            step,
            [after_access[0].clone(), site.key("renew")],
            when(true, Action::Wait, "Wait until the node is Ready"),
        );
        after_access.push(site.key("ready"));
    }
    let step = route.sites[0].cluster_step("dates", "Read the new dates", 1, move |site: Site, step: StepContext| {
        let record = record.clone();
        async move {
            let Some(first) = certificates::list(site.context(), &record).await?.certificates.into_iter().next() else {
                return Ok(());
            };
            step.log(&format!("The first to expire is {}, on {}.", first.name, day_of(first.expires_at)));
            site.context().store.note_expiry(&record.id, first.expires_at)
        }
    });
    route.graph.add(&layout.name, step, after_access, when(true, Action::Wait, "Read the new dates"));
}

async fn renew_files(site: Site, step: StepContext) -> Result<()> {
    let (layout, machine, member) = (site.layout(), site.machine(), site.member());
    if layout.etcd.is_external() && member.role != Role::Worker {
        let script = script("renew_etcds").set("CONFIG", config::certificates(layout, machine, EXTERNAL_PKI)?);
        site.run("renew", script.set("CERTIFICATES", etcd_service::certificates(layout, member)), &step).await?;
    }
    if member.is_control_plane() {
        let script =
            script("renew_kubeadms").set("CONFIG", config::certificates(layout, machine, "/etc/kubernetes/pki")?);
        site.run("renew", script, &step).await?;
    }
    if member.is_node() {
        let ca =
            Authorities::read(site.context(), &layout.lead().member, |name| name.starts_with("ca."), &step).await?;
        let ca = Authority::from_pem(ca.get("ca.crt")?.expose(), ca.get("ca.key")?)?;
        let (names, there) = (layout.kubelet_names(member), now() + layout.lead().facts.clock_ahead);
        let (client, server) = (ca.kubelet_client(&names, there)?, ca.kubelet_server(&names, there)?);
        site.run(
            "renew",
            script("renew_kubelets").set("CLIENT", client.expose()).set("SERVER", server.expose()),
            &step,
        )
        .await?;
    }
    Ok(())
}

/// For a change to `api` in the profile.
pub async fn rename_api_server(site: Site, step: StepContext) -> Result<()> {
    let (layout, names) = (site.layout(), site.layout().certificate_names());
    until(&step, || async { site.api().await?.set_certificate_names(&names).await.map(Ok) }).await?;
    let script =
        script("rename_api_server").set("CONFIG", config::certificates(layout, site.machine(), "/run/slipway/names")?);
    site.run("names", script.set("NAMES", layout.names_mark()), &step).await.map(drop)
}
