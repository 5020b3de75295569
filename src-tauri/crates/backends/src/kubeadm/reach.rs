//! The part of preflight that needs the network: do new machines reach each other, their downloads, and we the API?

use std::{collections::HashMap, io::ErrorKind, time::Duration};

use slipway_model::{Error, Result};
use tokio::{net::TcpStream, time::timeout};

use super::{
    layout::{API_PORT, KUBELET_PORT, Layout, Machine},
    observe::{concurrently, in_time},
    preflight::finding,
    script::Script,
};
use crate::Context;

const SOURCES: &str = "https://dl.k8s.io/ https://github.com/ https://registry.k8s.io/v2/";

/// Nothing listens yet, so a refusal counts as an answer. Each new node tries the control plane and one neighbour,
/// and the control plane tries each new node. A port behind a firewall that the plan opens is not tried.
pub async fn between_machines(context: &Context, layout: &Layout) -> Vec<Error> {
    let is_new = |machine: &Machine| !machine.facts.is_member();
    let (first, workers) = (layout.control_plane(), layout.workers());
    let to_new_workers = workers.iter().filter(|worker| is_new(worker)).map(|worker| (worker, KUBELET_PORT)).collect();
    let mut tries = vec![attempt(context, first, to_new_workers)];
    for (index, worker) in workers.iter().enumerate().filter(|(_, worker)| is_new(worker)) {
        let neighbour = &workers[(index + 1) % workers.len()];
        tries.push(attempt(context, worker, vec![(first, API_PORT), (first, KUBELET_PORT), (neighbour, KUBELET_PORT)]));
    }
    concurrently(tries).await.into_iter().filter_map(Result::err).collect()
}

async fn attempt(context: &Context, from: &Machine, targets: Vec<(&Machine, u16)>) -> Result<()> {
    let member = &from.member;
    let targets: HashMap<String, &Machine> = targets
        .into_iter()
        .filter(|(to, _)| to.facts.firewall().is_none() && to.member != *member)
        .map(|(to, port)| (format!("{}:{port}", to.member.ip()), to))
        .collect();
    let sources = if from.facts.mark("images").is_none() && from.facts.has_program("curl") { SOURCES } else { "" };
    if targets.is_empty() && sources.is_empty() {
        return Ok(());
    }
    let ports = targets.keys().map(String::as_str).collect::<Vec<_>>().join(" ");
    let script = Script::new(include_str!("scripts/reach.sh")).set("PORTS", ports).set("URLS", sources);
    let session = context.ssh.session(&member.address, &member.ssh).await?;
    let output = in_time(&member.address, script.run(&session, &member.address, None)).await?;
    let mut lines: Vec<_> = output.lines().filter_map(|line| line.split_once('\t')?.1.split_once('\t')).collect();
    lines.sort();
    Error::all(lines.into_iter().map(|(target, detail)| match targets.get(target) {
        Some(to) => finding(
            &member.address,
            format!("It cannot reach {target} (TCP), which is {}.", to.member.node),
            "Open that port between the machines, or set `internal` to addresses at which they reach each other.",
        ),
        None => finding(
            &member.address,
            format!("It cannot reach {target}: {detail}"),
            "Check its DNS, default route and CA certificates.",
        ),
    }))
}

/// Whether the API will answer this computer directly. It is an error if SSH cannot carry it either.
pub async fn api_is_direct(context: &Context, layout: &Layout) -> Result<bool> {
    let Machine { member, facts, .. } = layout.control_plane();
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
