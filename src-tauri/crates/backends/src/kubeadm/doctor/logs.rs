//! A service's log, from the journal or from its pod's files, so that it can be read while the API is down.

use slipway_engine::Scrubber;
use slipway_model::*;

use super::{Ward, signs::Runs};
use crate::{
    Context,
    kubeadm::{layout::Member, observe::in_time, script::Script},
};

/// Lines are cut well beyond what is shown, so that no secret is shown by half.
const BOUNDED: &str = "cut -c -16000 | tail -c 8000000";

pub async fn read(
    context: &Context,
    cluster_id: &str,
    member: &Member,
    ward: &Ward,
    service: Option<Service>,
    lines: u32,
) -> Result<ServiceLog> {
    if !(1..=MOST_SERVICE_LINES).contains(&lines) {
        return Err(Error::bad_input(format!("From 1 to {MOST_SERVICE_LINES} lines can be read at once.")));
    }
    let services: Vec<_> = Service::ALL.iter().copied().filter(|each| ward.runs(*each, member).is_some()).collect();
    let service = service.or(services.first().copied()).unwrap_or(Service::Kubelet);
    let source = ward.runs(service, member).ok_or_else(|| {
        let all: Vec<_> = services.iter().map(Service::to_string).collect();
        Error::bad_input(format!("No {service} runs there."))
            .about(&member.node)
            .remedy(format!("It has: {}.", all.join(", ")))
    })?;
    let command = match source {
        Runs::Unit(unit) => format!("journalctl -qau {unit} -n {lines} -o short-unix --no-hostname"),
        Runs::Pod(pod) => format!("pod_log {pod} {lines}"),
    };
    let script = Script::new(format!("require_claim\n{{ {command} || true; }} | {BOUNDED}"));
    let script = script.before(include_str!("../scripts/pod_log.sh")).set("CLUSTER", cluster_id);
    let session = context.ssh.session(&member.address, &member.ssh).await?;
    let output = in_time(&member.address, script.run(&session, &member.address, None)).await?;
    let lines = tokio::task::spawn_blocking(move || parse(source, &output)).await.map_err(Error::internal)?;
    Ok(ServiceLog { service, lines, services })
}

fn parse(source: Runs, output: &str) -> Vec<ServiceLine> {
    let mut scrubber = Scrubber::default();
    let scrubbed = |line| {
        let (at, text) = split(source, line).map_or((None, line.trim_start()), |(at, text)| (Some(at), text));
        scrubber.lines(text).into_iter().map(move |text| ServiceLine { at, text })
    };
    output.lines().flat_map(scrubbed).collect()
}

/// The journal has `SECONDS.MICROS PROGRAM[PID]: TEXT`, and a pod's file `RFC3339 STREAM FLAG TEXT`.
fn split(source: Runs, line: &str) -> Option<(Millis, &str)> {
    let (time, rest) = line.split_once(' ')?;
    match source {
        Runs::Unit(_) => Some(((time.parse::<f64>().ok()? * 1000.0) as Millis, rest.split_once(": ")?.1)),
        Runs::Pod(_) => Some((time.parse::<jiff::Timestamp>().ok()?.as_millisecond(), rest.splitn(3, ' ').nth(2)?)),
    }
}
