//! The part of preflight that needs the network: do new machines reach each other, their downloads, and we the API?

use std::{collections::BTreeMap, io::ErrorKind, time::Duration};

use slipway_model::{Result, Role};
use tokio::{net::TcpStream, time::timeout};

use super::{
    etcd::{CLIENT_PORT, PEER_PORT},
    layout::{API_PORT, KUBELET_PORT, Layout, Machine},
    observe::{concurrently, in_time},
    preflight::{Findings, finding},
    script::Script,
    supply::{
        network::{self as sources, mirror_root, proxy_settings},
        stock,
    },
};
use crate::Context;

const DOWNLOADS: &str = "https://dl.k8s.io/ https://github.com/";
const REGISTRY: &str = "registry.k8s.io";

/// The control plane tries this many workers; each of the others is still tried by its neighbour.
const MOST_TARGETS: usize = 256;

/// Nothing listens yet, so a refusal counts as an answer. Each new node tries the control planes and one neighbour,
/// and the lead tries the new nodes. A port behind a firewall that the plan opens is not tried.
pub async fn between_machines(context: &Context, layout: &Layout) -> Findings {
    let is_new = |machine: &Machine| !machine.has_joined();
    let (lead, others) = (layout.lead(), layout.others());
    let to_etcd = |from: &Machine| {
        let peers = layout.etcd_hosts().filter(|to| from.member.role != Role::Worker && (is_new(from) || is_new(to)));
        peers.flat_map(|to| [(to, CLIENT_PORT), (to, PEER_PORT)]).collect::<Vec<_>>()
    };
    let new_nodes = others.iter().filter(|machine| is_new(machine)).take(MOST_TARGETS);
    let mut tries =
        vec![attempt(context, layout, lead, new_nodes.map(|to| (to, KUBELET_PORT)).chain(to_etcd(lead)).collect())];
    for (index, machine) in others.iter().enumerate().filter(|(_, machine)| is_new(machine)) {
        let mut targets = vec![(lead, KUBELET_PORT), (&others[(index + 1) % others.len()], KUBELET_PORT)];
        targets.extend(layout.control_planes().map(|to| (to, API_PORT)).chain(to_etcd(machine)));
        tries.push(attempt(context, layout, machine, targets));
    }
    for machine in layout.machines[layout.nodes().len()..].iter().filter(|machine| is_new(machine)) {
        tries.push(attempt(context, layout, machine, to_etcd(machine)));
    }
    for machine in layout.machines[1..].iter().filter(|machine| !is_new(machine)) {
        tries.push(attempt(context, layout, machine, Vec::new()));
    }
    gather(tries).await
}

/// For machines that are about to lose their programs, and have to fetch them again.
pub async fn downloads(context: &Context, layout: &Layout, machines: Vec<&Machine>) -> Findings {
    let afresh: Vec<_> =
        machines.into_iter().map(|machine| Machine { facts: machine.facts.after_reset(), ..machine.clone() }).collect();
    let mut tries = Vec::new();
    for machine in &afresh {
        tries.push(attempt(context, layout, machine, Vec::new()));
    }
    let mut findings = gather(tries).await;
    findings.problems.extend(stock::check(context, layout, &afresh).await.err());
    findings
}

/// What a new machine must reach; and what one that has joined must, before its proxy or its mirrors change.
fn sources_to_try(layout: &Layout, machine: &Machine) -> String {
    let (supply, facts) = (&layout.supply, &machine.facts);
    if supply.bundle.is_some() || !facts.has_program("curl") {
        return String::new();
    }
    let mirror = supply.mirrors.get(REGISTRY);
    let registry = mirror.map_or(format!("https://{REGISTRY}/v2"), |url| mirror_root(url));
    let is_led_elsewhere =
        (supply.proxy.is_some() || mirror.is_some()) && !sources::stage(layout, machine).still_to_do(facts).is_empty();
    match (machine.has_joined(), machine.member.is_node()) {
        (false, true) => format!("{DOWNLOADS} {registry}/"),
        (false, false) => DOWNLOADS.into(),
        (true, true) if is_led_elsewhere => format!("{registry}/"),
        (true, _) => String::new(),
    }
}

async fn gather(tries: Vec<impl Future<Output = Result<Findings>>>) -> Findings {
    let mut all = Findings::default();
    for found in concurrently(tries).await {
        let found = found.unwrap_or_else(|error| Findings { problems: vec![error], warnings: Vec::new() });
        all.problems.extend(found.problems);
        all.warnings.extend(found.warnings);
    }
    all
}

async fn attempt(
    context: &Context,
    layout: &Layout,
    from: &Machine,
    mut targets: Vec<(&Machine, u16)>,
) -> Result<Findings> {
    let (member, network) = (&from.member, &layout.network);
    targets.retain(|(to, _)| to.facts.firewall().is_none() && to.member != *member);
    let at = |to: &Machine, port: u16| {
        let is_etcds = [CLIENT_PORT, PEER_PORT].contains(&port);
        let address = if is_etcds { to.member.ip() } else { network.address(member, &to.member) };
        (format!("{address}:{port}"), to.member.node.clone())
    };
    // A kubelet that is found at a public address is then reached through the mesh.
    let is_meshed =
        |to: &Machine, port: u16| port == KUBELET_PORT && network.address(member, &to.member) != to.member.ip();
    let tcp: BTreeMap<_, _> =
        targets.iter().filter(|(to, port)| !is_meshed(to, *port)).map(|(to, port)| at(to, *port)).collect();
    // A tunnel's end takes a datagram without a word.
    let has_tunnel = |to: &Machine| {
        if network.is_routed() { to.facts.is_active("slipway-routes") } else { to.facts.mark("begun").is_some() }
    };
    let silent = targets.iter().filter(|(to, _)| member.is_node() && to.member.is_node() && !has_tunnel(to));
    let udp: BTreeMap<_, _> = silent.filter_map(|(to, _)| Some(at(to, network.tunnel_port()?))).collect();
    let sources = sources_to_try(layout, from);
    let mut found = Findings::default();
    if tcp.is_empty() && sources.is_empty() {
        return Ok(found);
    }
    let list = |targets: &BTreeMap<String, String>| targets.keys().cloned().collect::<Vec<_>>().join(" ");
    let script = Script::new(include_str!("scripts/reach.sh"));
    let script = script.set("PORTS", list(&tcp)).set("UDP_PORTS", list(&udp)).set("URLS", sources);
    let script =
        script.set("PROXY_SETTINGS", proxy_settings(layout).expose()).set("AUTHORITIES", &layout.supply.authorities);
    let session = context.ssh.session(&member.address, &member.ssh).await?;
    let output = in_time(&member.address, script.run(&session, &member.address, None)).await?;
    let mut lines: Vec<_> = output.lines().filter_map(|line| line.split_once('\t')?.1.split_once('\t')).collect();
    lines.sort();
    for (target, detail) in lines {
        let say = |cause: String, remedy| finding(&member.address, cause, remedy);
        if let Some(node) = tcp.get(target) {
            let remedy = "Open that port between the machines, or set `internal` to addresses that reach each other.";
            // A cloud's firewall may be about to admit it.
            found.problems.push(say(format!("It cannot reach {target} (TCP), which is {node}."), remedy).transient());
        } else if let Some(node) = udp.get(target) {
            // A network that drops ICMP looks the same, and direct routes do not need the port.
            let remedy = "If a firewall is between them, open that port: pod traffic between nodes needs it.";
            found.warnings.push(say(format!("It got no sign that {target} (UDP), which is {node}, is open."), remedy));
        } else {
            let remedy = match layout.supply.proxy {
                Some(_) => "Check `sources.proxy`, its login, and the CAs in `sources.authorities`.",
                None => {
                    "Check its DNS, default route and CA certificates. Give a proxy as `sources.proxy`, since \
                         containerd does not use the shell's; with no internet, give `sources.bundle`."
                }
            };
            found.problems.push(say(format!("It cannot reach {target}: {detail}"), remedy));
        }
    }
    Ok(found)
}

/// Whether the API will answer this computer directly. It is an error if SSH cannot carry it either.
pub async fn api_is_direct(context: &Context, layout: &Layout) -> Result<bool> {
    let Machine { member, facts, .. } = layout.lead();
    let direct = match timeout(Duration::from_millis(1500), TcpStream::connect((&*member.external, API_PORT))).await {
        Ok(Ok(_)) => true,
        Ok(Err(error)) => error.kind() == ErrorKind::ConnectionRefused,
        Err(_) => false,
    };
    if direct || (facts.firewall().is_some() && !layout.api_clients.is_empty()) {
        return Ok(true);
    }
    match context.ssh.session(&member.address, &member.ssh).await?.can_forward(API_PORT).await? {
        true => Ok(false),
        false => Err(finding(
            &member.address,
            format!("This computer cannot reach its port {API_PORT}, and its sshd refuses to forward a port."),
            format!(
                "Open port {API_PORT} to this computer, or set `DisableForwarding no` and `AllowTcpForwarding yes` in sshd_config."
            ),
        )),
    }
}
