//! A diagnosis and a service's log, as text.

use console::{Style, style};
use slipway_model::*;

use crate::text::{self, indent, plain, table, word};

/// Of a larger cluster's machines, only those that are not well are listed.
const MOST_WELL_MACHINES: usize = 50;

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mut parts: Vec<String> = diagnosis.findings.iter().map(finding).collect();
    if parts.is_empty() {
        parts.push(format!("{} {}\n", style("well:").green().bold(), plain(&diagnosis.summary)));
    }
    parts.push(machines(&diagnosis.machines));
    parts.extend(diagnosis.etcd.as_ref().map(etcd));
    if !diagnosis.over_ssh {
        parts.push("SSH is not available for this cluster, so this is what its API alone can tell.\n".into());
    }
    parts.push(diagnosis.problems.iter().map(text::warning).collect());
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn finding(finding: &Finding) -> String {
    let colour = if finding.verdict == Verdict::Unwell { Style::new().red() } else { Style::new().yellow() };
    let one_line = |text: &str| plain(text).replace('\n', " ");
    let mut body: String =
        finding.evidence.iter().map(|line| format!("{}\n", style(format!("- {}", one_line(line))).dim())).collect();
    body += &format!("{}\n", one_line(&finding.remedy));
    body.extend(finding.command.iter().map(|command| format!("$ {}\n", style(one_line(command)).cyan())));
    let label = colour.bold().apply_to(word(&finding.verdict) + ":");
    format!("{label} {}\n{}", style(one_line(&finding.summary)).bold(), indent(&body, 2))
}

fn machines(all: &[Checkup]) -> String {
    let is_listed = |machine: &&Checkup| all.len() <= MOST_WELL_MACHINES || machine.verdict != Verdict::Well;
    let has_vitals = all.iter().any(|machine| machine.vitals.is_some());
    let headings =
        &["MACHINE", "STATE", "ROLE", "ADDRESS", "NODE", "FREE DISK", "FREE MEMORY"][..if has_vitals { 7 } else { 5 }];
    let row = |machine: &Checkup| {
        let free = |part: fn(Vitals) -> u64| machine.vitals.map(part).map(binary_size).unwrap_or_default();
        let cells = [
            machine.name.clone(),
            if machine.verdict == Verdict::Well { "healthy".into() } else { word(&machine.verdict) },
            word(&machine.role),
            machine.address.clone().unwrap_or_default(),
            word(&machine.status),
            free(|vitals| vitals.free_disk_bytes),
            free(|vitals| vitals.free_memory_bytes),
        ];
        cells[..headings.len()].to_vec()
    };
    let rows: Vec<_> = all.iter().filter(is_listed).map(row).collect();
    let rest = (rows.len() < all.len()).then(|| format!("{} are well, and not listed.\n", all.len() - rows.len()));
    (if rows.is_empty() { String::new() } else { table(headings, rows) }) + &rest.unwrap_or_default()
}

fn etcd(EtcdHealth { quorum, members, alarms }: &EtcdHealth) -> String {
    let row = |member: &EtcdMember| {
        let state = if member.healthy {
            "healthy"
        } else if member.version.is_some() {
            "leaderless"
        } else {
            "unreachable"
        };
        let part = if member.leader {
            "leader"
        } else if member.learner {
            "learner"
        } else if member.healthy {
            "follower"
        } else {
            ""
        };
        let (version, bytes) = (member.version.clone().unwrap_or_default(), member.size_bytes.map(binary_size));
        vec![member.name.clone(), state.into(), part.into(), member.address.clone(), version, bytes.unwrap_or_default()]
    };
    let alarms =
        if alarms.is_empty() { "no alarms".into() } else { format!("the alarm {}", plain(&alarms.join(", "))) };
    table(&["ETCD MEMBER", "STATE", "PART", "ADDRESS", "VERSION", "SIZE"], members.iter().map(row))
        + &format!("etcd has {} quorum, and {alarms}.\n", if *quorum { "its" } else { "no" })
}

pub fn log(log: &ServiceLog) -> String {
    let line = |line: &ServiceLine| {
        let time = line.at.map(|at| text::time(at, "%b %d %H:%M:%S")).unwrap_or_default();
        format!("{}  {}\n", style(format!("{time:15}")).dim(), plain(&line.text))
    };
    log.lines.iter().map(line).collect()
}
