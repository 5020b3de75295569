//! The steps that make a prepared machine a working node. Each looks first, so each is safe to repeat.

use std::time::{Duration, Instant};

use slipway_cluster::{Identity, LiveNode};
use slipway_engine::StepContext;
use slipway_model::Result;
use tokio::sync::Mutex;

use super::{
    access,
    authorities::{Authorities, is_etcds},
    config,
    etcd::Etcd,
    layout::Layout,
    script::Script,
    site::Site,
};

const POLL: Duration = Duration::from_millis(250);

/// Asks until the answer is `Ok`; an `Err` says what is still awaited. An API that is restarting is waited for too.
pub async fn until<T, Fut>(step: &StepContext, ask: impl Fn() -> Fut) -> Result<T>
where
    Fut: Future<Output = Result<Result<T, String>>>,
{
    loop {
        match ask().await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(awaited)) => step.waiting_for(&awaited),
            Err(error) if error.transient => {
                step.waiting_for(&format!("the API ({})", error.cause.trim_end_matches('.')))
            }
            Err(error) => return Err(error),
        }
        tokio::time::sleep(POLL).await;
    }
}

/// The node once it has registered and has its pod range.
pub async fn registered(site: &Site, name: &str, step: &StepContext) -> Result<LiveNode> {
    until(step, || async {
        let node = site.api().await?.node(name).await?.filter(|live| live.node.pod_range.is_some());
        Ok(node.ok_or(format!("the node {name} to register and get its pod range")))
    })
    .await
}

/// An external etcd's CA is not kubeadm's to hold.
fn is_kubeadms(layout: &Layout, name: &str) -> bool {
    !(layout.etcd.is_external() && is_etcds(name))
}

fn kubeadm_script(body: &str, layout: &Layout, authorities: &Authorities) -> Script {
    let script = Script::for_node(body).set("AUTHORITIES", authorities.lines());
    script.set("VERSION", layout.resolved.kubernetes).set("NAMES", layout.names_mark())
}

pub async fn init(site: Site, step: StepContext) -> Result<()> {
    let layout = site.layout();
    let restored =
        layout.restoring.as_ref().map(|restoring| restoring.authorities.only(|name| is_kubeadms(layout, name)));
    let script = kubeadm_script(include_str!("scripts/init.sh"), layout, &restored.unwrap_or_default())
        .set("CONFIG", config::init(layout)?)
        .set("RESTORING", layout.restore_attempt())
        .set("STACKED", !layout.etcd.is_external());
    site.run("init", script, &step).await.map(drop)
}

pub async fn save_credential(site: &Site, step: &StepContext) -> Result<()> {
    let kubeconfig = access::admin_kubeconfig(site.context(), site.member()).await?;
    let identity = Identity::from_kubeconfig(&kubeconfig)?;
    step.redact(identity.key());
    site.context().save_identity(&site.layout().id, kubeconfig).await?;
    site.use_identity(identity).await;
    Ok(())
}

pub async fn gain_access(site: Site, step: StepContext) -> Result<()> {
    save_credential(&site, &step).await?;
    until(&step, || async { site.api().await?.let_nodes_read_nodes().await.map(Ok) }).await?;
    step.log(&format!("The API answers at {}.", site.api().await?.server()));
    Ok(())
}

pub async fn leave_etcd(site: &Site, step: &StepContext) -> Result<()> {
    Etcd::remove(site.context(), site.layout().etcd_guide(site.member()), site.member().ip(), step).await
}

/// For a machine that was reinstalled, or whose join stopped halfway.
pub async fn clear_etcd_member(site: Site, step: StepContext) -> Result<()> {
    let (kind, mark) = if site.layout().etcd.is_external() { ("etcd-join", "etcd-member") } else { ("join", "member") };
    if site.has_mark(kind, mark, &step).await? { Ok(()) } else { leave_etcd(&site, &step).await }
}

pub async fn join(site: Site, step: StepContext) -> Result<()> {
    let joined = if site.has_mark("join", "member", &step).await? { Ok(()) } else { join_afresh(&site, &step).await };
    joined.and(async { site.api().await?.revoke_join_tokens(&site.member().node).await }.await)
}

async fn join_afresh(site: &Site, step: &StepContext) -> Result<()> {
    let (api, layout, member) = (site.api().await?, site.layout(), site.member());
    // kubeadm refuses to join under the name of a Node that is Ready, as a half-joined machine's may be.
    if let Some(live) = api.node(&member.node).await? {
        member.check_name_against(&live.node, &layout.id)?;
        api.remove_node_and_its_pods(&member.node).await?;
    }
    let mut authorities = Authorities::default();
    if member.is_control_plane() {
        if !layout.etcd.is_external() {
            leave_etcd(site, step).await?;
        }
        api.set_certificate_names(&layout.certificate_names()).await?;
        let from = layout.control_plane_besides(member);
        authorities = Authorities::read(site.context(), from, |name| is_kubeadms(layout, name), step).await?;
    }
    let there = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(layout.lead().facts.clock_ahead);
    let token = api.make_join_token(&member.node, there).await?;
    step.redact(&token);
    let script = kubeadm_script(include_str!("scripts/join.sh"), layout, &authorities)
        .set("CONFIG", config::join(layout, site.machine(), &token)?)
        .set("DISCOVERY", config::discovery(site.identity().await?.authority())?);
    site.run("join", script, step).await.map(drop)
}

pub async fn restart_kubelet(site: Site, step: StepContext) -> Result<()> {
    site.run("kubelet", Script::new("start_unit kubelet"), &step).await.map(drop)
}

/// Done only once the kubelet has the certificate: it asks again whenever it restarts, as it does during init.
pub async fn certify(site: Site, step: StepContext) -> Result<()> {
    const AWAITED: &str = "the kubelet to get its certificate";
    let names = site.layout().kubelet_names(site.member());
    let installed = Script::new("ls /var/lib/kubelet/pki");
    let look_at = Mutex::new(Instant::now());
    until(&step, || async {
        let approved = site.api().await?.approve_serving_requests(&names).await?;
        for request in &approved {
            step.log(&format!("Approved {request} for {} and {}.", names.node, names.address));
        }
        // A look costs the machine a login, so it is made often only just after an approval.
        let mut look_at = look_at.lock().await;
        if approved.is_empty() && Instant::now() < *look_at {
            return Ok(Err(AWAITED.into()));
        }
        *look_at = Instant::now() + if approved.is_empty() { POLL * 6 } else { Duration::ZERO };
        let files = site.ask(installed.clone(), None).await?;
        Ok(files.contains("kubelet-server-current.pem").then_some(()).ok_or(AWAITED.into()))
    })
    .await
}

pub async fn label(site: Site, step: StepContext) -> Result<()> {
    let (api, name) = (site.api().await?, &site.member().node);
    // A join can finish after Slipway was killed, with its token still alive.
    api.revoke_join_tokens(name).await?;
    let node = registered(&site, name, &step).await?;
    if let Some(patch) = node.label_patch(&site.machine().labels) {
        step.log(&patch["metadata"]["labels"].to_string());
        api.patch_node(name, patch).await?;
    }
    if let Some(is_balanced) = site.layout().balances_over(site.member())
        && let Some(patch) = node.balancing_patch(is_balanced)
    {
        api.patch_node(name, patch).await?;
    }
    if let Some(patch) = registered(&site, name, &step).await?.taint_patch(&site.machine().taints) {
        api.patch_node(name, patch).await?;
    }
    if site.is_upgrading() { Ok(()) } else { api.lift_own_cordon(name).await }
}

pub async fn await_ready(site: Site, step: StepContext) -> Result<()> {
    let name = &site.member().node;
    until(&step, || async {
        let api = site.api().await?;
        if let Err(error) = api.hurry_kube_proxy(name).await {
            tracing::debug!(%error, "kube-proxy is left to start in its own time");
        }
        Ok(match api.node(name).await? {
            None => Err(format!("the node {name} to register")),
            Some(live) if !live.node.ready => Err(format!("the node to be Ready ({})", live.why_not_ready())),
            Some(_) => api.why_no_services(name).await?.map_or(Ok(()), |why| Err(format!("kube-proxy ({why})"))),
        })
    })
    .await
}

pub async fn await_dns(site: Site, step: StepContext) -> Result<()> {
    until(&step, || async {
        Ok(site.api().await?.why_no_dns().await?.map_or(Ok(()), |why| Err(format!("CoreDNS ({why})"))))
    })
    .await
}
