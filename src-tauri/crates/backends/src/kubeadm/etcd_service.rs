//! An external etcd: a systemd service, whose first member starts alone and whose others join one at a time.

use slipway_engine::StepContext;
use slipway_model::Result;

use super::{
    authorities::{Authorities, is_etcds},
    config::{self, EXTERNAL_PKI},
    etcd::{self, CLIENT_PORT, Etcd, peer_url},
    layout::{Layout, Machine, Member},
    membership,
    script::Script,
    site::Site,
};

fn script(function: &str) -> Script {
    etcd::with_client(Script::for_node(include_str!("scripts/etcd_service.sh")).then(function))
}

/// As kubeadm names them.
pub fn certificates(layout: &Layout, member: &Member) -> &'static str {
    if layout.runs_etcd(member) { "apiserver-etcd-client etcd-server etcd-peer" } else { "apiserver-etcd-client" }
}

fn is_founder(site: &Site) -> bool {
    site.layout().etcd_founder().is_some_and(|Machine { member, .. }| member == site.member())
}

pub async fn make_keys(site: Site, step: StepContext) -> Result<()> {
    let (layout, member) = (site.layout(), site.member());
    let authorities = match &layout.restoring {
        Some(restoring) => restoring.authorities.only(is_etcds),
        None if is_founder(&site) => Authorities::default(),
        None => Authorities::read(site.context(), layout.etcd_guide(member), is_etcds, &step).await?,
    };
    let script = script("make_keys")
        .set("AUTHORITIES", authorities.lines())
        .set("CONFIG", config::certificates(layout, site.machine(), EXTERNAL_PKI)?)
        .set("CERTIFICATES", certificates(layout, member));
    site.run("etcd-keys", script, &step).await.map(drop)
}

pub async fn join(site: Site, step: StepContext) -> Result<()> {
    if site.has_mark("etcd-join", "etcd-member", &step).await? {
        return Ok(());
    }
    let (context, layout, member) = (site.context(), site.layout(), site.member());
    let start = |etcd, restoring| {
        let script = script("start_member").set("UNIT", include_str!("files/slipway-etcd.service"));
        site.run("etcd-join", script.set("SETTINGS", settings(layout, member, etcd)).set("RESTORING", restoring), &step)
    };
    if is_founder(&site) {
        start(None, layout.restore_attempt()).await?;
    } else {
        membership::leave_etcd(&site, &step).await?;
        let guide = layout.etcd_guide(member);
        let etcd = Etcd::add_learner(context, guide, member.ip(), &step).await?;
        start(Some(etcd.clone()), "").await?;
        etcd.promote(context, guide, member.ip(), &step).await?;
    }
    site.run("etcd-join", script("finish_member"), &step).await.map(drop)
}

/// `etcd` is the cluster that it joins, if there is one.
pub fn settings(layout: &Layout, member: &Member, etcd: Option<Etcd>) -> String {
    let (own_peer, own_client) = (peer_url(member.ip()), format!("https://{}:{CLIENT_PORT}", member.ip()));
    let others = etcd.iter().flat_map(|etcd| &etcd.members).filter(|peer| !peer.is_at(member.ip()));
    let others: String = others.map(|peer| format!(",{}={}", peer.name, peer_url(peer.host()))).collect();
    let own = [
        ("NAME", member.node.clone()),
        ("LISTEN_CLIENT_URLS", format!("{own_client},https://127.0.0.1:{CLIENT_PORT}")),
        ("ADVERTISE_CLIENT_URLS", own_client),
        ("INITIAL_CLUSTER", format!("{}={own_peer}{others}", member.node)),
        ("INITIAL_CLUSTER_STATE", if etcd.is_some() { "existing" } else { "new" }.into()),
        ("INITIAL_CLUSTER_TOKEN", layout.id.clone()),
        ("LISTEN_PEER_URLS", own_peer.clone()),
        ("INITIAL_ADVERTISE_PEER_URLS", own_peer),
    ];
    own.map(|(name, value)| format!("ETCD_{name}={value}\n")).concat() + include_str!("files/etcd.env")
}
