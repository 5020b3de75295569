//! The steps that make a prepared machine a working node. Each looks first, so each is safe to repeat.

use std::time::Duration;

use slipway_cluster::{Identity, KubeletNames, LiveNode};
use slipway_engine::StepContext;
use slipway_model::{Result, Secret};

use super::{config, etcd::Etcd, script::Script, site::Site};

const PACK_AUTHORITIES: &str =
    "cd /etc/kubernetes/pki; tar -c {ca,front-proxy-ca,etcd/ca}.{crt,key} sa.{key,pub} | base64 -w0";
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

pub async fn init(site: Site, step: StepContext) -> Result<()> {
    let script = Script::new(include_str!("scripts/init.sh"))
        .set("CONFIG", config::init(site.layout())?)
        .set("VERSION", site.layout().resolved.kubernetes);
    site.run("init", script, &step).await.map(drop)
}

pub async fn gain_access(site: Site, step: StepContext) -> Result<()> {
    let kubeconfig = Secret::new(site.ask(Script::new("cat /etc/kubernetes/admin.conf"), Some(&step)).await?);
    step.redact(Identity::from_kubeconfig(&kubeconfig)?.key());
    site.context().save_identity(&site.layout().id, kubeconfig).await?;
    until(&step, || async { site.api().await?.let_nodes_read_nodes().await.map(Ok) }).await?;
    step.log(&format!("The API answers at {}.", site.api().await?.server()));
    Ok(())
}

/// A join that outlived its connection may yet finish; this waits for it.
async fn has_joined(site: &Site, step: &StepContext) -> Result<bool> {
    Ok(site.run("join", Script::new(r#"ls "$STATE/marks""#), step).await?.lines().any(|mark| mark == "member"))
}

/// For a machine that was reinstalled, or whose join stopped halfway.
pub async fn clear_etcd_member(site: Site, step: StepContext) -> Result<()> {
    if has_joined(&site, &step).await? {
        return Ok(());
    }
    Etcd::remove(site.context(), &site.layout().lead().member, site.member().ip(), &step).await
}

pub async fn join(site: Site, step: StepContext) -> Result<()> {
    let (api, layout, member) = (site.api().await?, site.layout(), site.member());
    if !has_joined(&site, &step).await? {
        // kubeadm refuses to join under the name of a Node that is Ready, as a half-joined machine's may be.
        if let Some(live) = api.node(&member.node).await? {
            member.check_name_against(&live.node, &layout.id)?;
            api.delete_node(&member.node).await?;
        }
        let mut authorities = String::new();
        if member.is_control_plane() {
            Etcd::remove(site.context(), &layout.lead().member, member.ip(), &step).await?;
            api.add_certificate_name(&member.external).await?;
            // From one machine's disk to the other's through SSH and this process's memory, and never into the cluster.
            authorities = site.lead().ask(Script::new(PACK_AUTHORITIES), Some(&step)).await?;
        }
        let identity = site.identity().await?;
        let there = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(layout.lead().facts.clock_ahead);
        let token = api.make_join_token(&member.node, there).await?;
        step.redact(&token);
        let script = Script::new(include_str!("scripts/join.sh"))
            .set("CONFIG", config::join(layout, site.machine(), &token)?)
            .set("AUTHORITIES", authorities)
            .set("VERSION", layout.resolved.kubernetes)
            .set("DISCOVERY", config::discovery(identity.authority())?);
        let joined = site.run("join", script, &step).await;
        return joined.and(api.revoke_join_tokens(&member.node).await);
    }
    api.revoke_join_tokens(&member.node).await
}

pub async fn restart_kubelet(site: Site, step: StepContext) -> Result<()> {
    site.run("kubelet", Script::new("start_unit kubelet"), &step).await.map(drop)
}

/// Done only once the kubelet has the certificate: it asks again whenever it restarts, as it does during init.
pub async fn certify(site: Site, step: StepContext) -> Result<()> {
    let names = KubeletNames { node: site.member().node.clone(), address: site.member().ip() };
    let installed = Script::new("ls /var/lib/kubelet/pki");
    until(&step, || async {
        for request in site.api().await?.approve_serving_requests(&names).await? {
            step.log(&format!("Approved {request} for {} and {}.", names.node, names.address));
        }
        let files = site.ask(installed.clone(), None).await?;
        Ok(files
            .contains("kubelet-server-current.pem")
            .then_some(())
            .ok_or("the kubelet to get its certificate".into()))
    })
    .await
}

pub async fn label(site: Site, step: StepContext) -> Result<()> {
    let (api, name) = (site.api().await?, &site.member().node);
    // A join can finish after Slipway was killed, with its token still alive.
    api.revoke_join_tokens(name).await?;
    if let Some(patch) = registered(&site, name, &step).await?.label_patch(&site.machine().labels) {
        step.log(&patch["metadata"]["labels"].to_string());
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
