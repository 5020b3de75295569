//! Lists, as aligned columns.

use console::{Alignment, Style, measure_text_width, pad_str};
use slipway_model::{
    Certificate, Cluster, CredentialUse, DAY, EXPIRY_WARNING, HostKey, MachineReport, Millis, Node, Operation, Release,
    SavedProfile, ScheduledBackup, StepRecord,
};

use super::{duration, now, plain, time, tone, word};

const DATE: &str = "%Y-%m-%d %H:%M";

/// A column headed STATE is coloured. With no headings there is no heading line.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let cell = |(column, text): (usize, String)| {
        let text = if text.is_empty() { "-".to_owned() } else { plain(&text).replace(['\n', '\t'], " ") };
        let style = if headings.get(column) == Some(&"STATE") { tone(&text) } else { Style::new() };
        style.apply_to(text).to_string()
    };
    let heading_row = headings.iter().map(|heading| Style::new().dim().apply_to(heading).to_string()).collect();
    let rows = rows.into_iter().map(|row| row.into_iter().enumerate().map(cell).collect());
    let rows: Vec<Vec<String>> = [heading_row].into_iter().chain(rows).filter(|row: &Vec<_>| !row.is_empty()).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None));
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn clusters(clusters: &[Cluster]) -> String {
    let row = |each: &Cluster| {
        let version = each.kubernetes.clone().unwrap_or_default();
        let created = time(each.created_at, DATE);
        vec![each.name.clone(), word(&each.state), word(&each.backend), version, each.machines.to_string(), created]
    };
    table(&["NAME", "STATE", "BACKEND", "KUBERNETES", "MACHINES", "CREATED"], clusters.iter().map(row))
}

pub fn certificates(certificates: &[Certificate]) -> String {
    let row = |each: &Certificate| {
        let left = each.expires_at - now();
        let state = if left <= 0 {
            "expired"
        } else if left <= EXPIRY_WARNING {
            "expiring"
        } else {
            "valid"
        };
        let name = each.name.clone() + if each.authority { " (authority)" } else { "" };
        let machine = each.machine.clone().unwrap_or("this computer".into());
        vec![machine, name, state.into(), time(each.expires_at, DATE), (left.max(0) / DAY).to_string()]
    };
    table(&["MACHINE", "CERTIFICATE", "STATE", "EXPIRES", "DAYS LEFT"], certificates.iter().map(row))
}

pub fn scheduled_backups(backups: &[ScheduledBackup]) -> String {
    let row = |each: &ScheduledBackup| {
        let size = format!("{:.1} MiB", each.bytes as f64 / f64::from(1 << 20));
        vec![each.file.clone(), each.machine.clone(), time(each.taken_at, DATE), size]
    };
    table(&["BACKUP", "MACHINE", "TAKEN", "SIZE"], backups.iter().map(row))
}

pub fn nodes(nodes: &[Node]) -> String {
    let row = |node: &Node| {
        vec![
            node.name.clone(),
            word(&node.status) + if node.cordoned { ", cordoned" } else { "" },
            word(&node.role),
            node.pool.clone().unwrap_or_default(),
            node.address.clone().unwrap_or_default(),
            node.version.clone(),
            node.cores.to_string(),
            gibibytes(node.memory_bytes),
        ]
    };
    table(&["NODE", "STATE", "ROLE", "POOL", "ADDRESS", "VERSION", "CORES", "MEMORY"], nodes.iter().map(row))
}

pub fn operations(operations: &[Operation]) -> String {
    let row = |each: &Operation| {
        vec![
            each.id.to_string(),
            each.cluster.clone(),
            word(&each.kind),
            word(&each.state),
            format!("{}/{}", each.steps_done, each.steps_total),
            time(each.started_at, DATE),
            took(Some(each.started_at), each.finished_at),
        ]
    };
    table(&["ID", "CLUSTER", "KIND", "STATE", "STEPS", "STARTED", "TOOK"], operations.iter().map(row))
}

pub fn steps(steps: &[StepRecord]) -> String {
    let row = |step: &StepRecord| {
        let took = took(step.started_at, step.finished_at);
        vec![step.key.clone(), word(&step.state), took, step.attempts.to_string(), step.title.clone()]
    };
    table(&["STEP", "STATE", "TOOK", "ATTEMPTS", "TITLE"], steps.iter().map(row))
}

pub fn machines(reports: &[MachineReport]) -> String {
    let row = |report: &MachineReport| {
        let state = match (&report.system, report.problems.is_empty()) {
            (_, true) => "ready",
            (Some(_), false) => "unfit",
            (None, false) => "unknown",
        };
        let facts = report.system.as_ref().map(|system| {
            let (memory, disk) = (gibibytes(system.memory_bytes), gibibytes(system.free_disk_bytes));
            let system = system.clone();
            [system.hostname, system.os, system.architecture, system.cores.to_string(), memory, disk]
        });
        [report.address.clone(), state.to_owned()].into_iter().chain(facts.unwrap_or_default()).collect()
    };
    table(&["ADDRESS", "STATE", "HOSTNAME", "SYSTEM", "ARCH", "CORES", "MEMORY", "FREE DISK"], reports.iter().map(row))
}

pub fn releases(releases: &[Release]) -> String {
    let row = |release: &Release| {
        let end = release.end_of_life.clone().unwrap_or_default();
        vec![release.version.clone(), if release.ended { format!("{end} (past)") } else { end }]
    };
    table(&["RELEASE", "END OF LIFE"], releases.iter().map(row))
}

pub fn credentials(credentials: &[CredentialUse]) -> String {
    let row = |CredentialUse { credential, clusters, profiles }: &CredentialUse| {
        let fingerprint = credential.fingerprint.clone().unwrap_or_default();
        vec![credential.name.clone(), word(&credential.kind), fingerprint, clusters.join(", "), profiles.join(", ")]
    };
    table(&["NAME", "KIND", "FINGERPRINT", "CLUSTERS", "PROFILES"], credentials.iter().map(row))
}

pub fn profiles(profiles: &[SavedProfile]) -> String {
    let row = |SavedProfile { profile, updated_at, .. }: &SavedProfile| {
        vec![profile.name.clone(), word(&profile.backend()), profile.machines().to_string(), time(*updated_at, DATE)]
    };
    table(&["NAME", "BACKEND", "MACHINES", "UPDATED"], profiles.iter().map(row))
}

pub fn host_keys<'a>(keys: impl IntoIterator<Item = &'a HostKey>) -> String {
    let row = |key: &HostKey| {
        vec![key.host.clone(), key.key.split(' ').next().unwrap_or_default().to_owned(), key.fingerprint.clone()]
    };
    table(&["HOST", "ALGORITHM", "FINGERPRINT"], keys.into_iter().map(row))
}

/// So far, if it has not ended.
pub fn took(started_at: Option<Millis>, finished_at: Option<Millis>) -> String {
    started_at.map(|start| duration(finished_at.unwrap_or_else(now) - start)).unwrap_or_default()
}

pub fn gibibytes(bytes: u64) -> String {
    format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
}
