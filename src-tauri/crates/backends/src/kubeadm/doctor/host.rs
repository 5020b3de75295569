//! What ails a machine itself: its clock, disks, certificates and memory.

use std::collections::HashSet;

use slipway_model::*;

use super::signs::{Disk, Signs, Validity};
use crate::doctor::Found;

/// New certificates are dated five minutes back, so a clock that is further off rejects them.
const HARMFUL_SKEW: Millis = 5 * 60_000;
/// Below this, a kubelet evicts pods.
const LEAST_MEMORY: u64 = 100 << 20;

/// Such as "3 hours ahead of".
pub fn skew(ahead: Millis) -> String {
    let seconds = ahead.unsigned_abs() / 1000;
    let (unit, noun) = [(86_400, "days"), (3600, "hours"), (60, "minutes")]
        .into_iter()
        .find(|(unit, _)| seconds >= 2 * unit)
        .unwrap_or((1, "seconds"));
    format!("{} {noun} {}", (seconds + unit / 2) / unit, if ahead > 0 { "ahead of" } else { "behind" })
}

fn names(certificates: &[&Validity]) -> String {
    let first: Vec<_> = certificates.iter().take(4).map(|each| &*each.name).collect();
    let more = (certificates.len() > first.len()).then(|| format!(" and {} more", certificates.len() - first.len()));
    first.join(", ") + &more.unwrap_or_default()
}

pub fn clock(name: &str, signs: &Signs, now: Millis) -> Option<Finding> {
    let ahead = Some(signs.facts.clock_ahead).filter(|_| signs.is_clock_off())?;
    let holds = |each: &Validity, time| (each.from..=each.until).contains(&time);
    let wronged: Vec<_> =
        signs.certificates.iter().filter(|each| holds(each, now) && !holds(each, now.saturating_add(ahead))).collect();
    let look = if ahead > 0 { "expired" } else { "not yet valid" };
    let effect = if wronged.is_empty() { String::new() } else { format!(", so good certificates look {look} there") };
    let summary = format!("The clock of {name} is {} this computer's{effect}.", skew(ahead));
    let remedy = match signs.facts.is("synchronised") {
        true => {
            "It says that it follows a time server, so check this computer's clock first. If that is right, set it."
        }
        false => "Set it, and turn on a time service there so that it stays right.",
    };
    let finding = Finding::new(Fault::Clock, Some(name), summary, remedy)
        .because([format!("It says {}, and this computer {}", moment_of(now.saturating_add(ahead)), moment_of(now))])
        .because((!wronged.is_empty()).then(|| format!("By its clock these are {look}: {}", names(&wronged))));
    Some(finding.repair(Repair::SetClock).warning_if(wronged.is_empty() && ahead.abs() < HARMFUL_SKEW))
}

/// The lines are those at which a kubelet evicts pods. It watches only its own disk and the runtime's.
fn is_full(disk: &Disk) -> bool {
    let least_percent = match disk.folder {
        "/var/lib/containerd" => 15,
        "/var/lib/kubelet" => 10,
        _ => 3,
    };
    disk.free_bytes < disk.bytes / 100 * least_percent
}

pub fn disks(name: &str, signs: &Signs) -> Vec<Finding> {
    let judge = |disk: &Disk| {
        let Disk { mount, folder, inodes, free_inodes, .. } = disk;
        let found = |fault, what: &str, remedy: &str| {
            Finding::new(fault, Some(name), format!("The disk at {mount} on {name} {what}."), remedy)
        };
        let freeing = "Remove unused images and the old journal. If that is not enough, enlarge the disk.";
        if disk.read_only && *folder != "/" {
            let remedy = "That usually follows disk errors: read the kernel's log, check the disk, and reboot.";
            Some(found(Fault::DiskReadOnly, "is read-only", remedy).because([format!("{folder} is mounted ro")]))
        } else if is_full(disk) {
            let what = if disk.free_bytes < disk.bytes / 100 { "is full" } else { "is nearly full" };
            let evidence =
                format!("{} of {} is free for {folder}", binary_size(disk.free_bytes), binary_size(disk.bytes));
            Some(found(Fault::DiskFull, what, freeing).because([evidence]).repair(Repair::FreeDisk))
        } else if *free_inodes < inodes / 20 {
            let evidence = format!("{free_inodes} of {inodes} inodes are free for {folder}");
            let finding = found(Fault::NoInodes, "is running out of inodes, so it can take no new files", freeing);
            Some(finding.because([evidence]).repair(Repair::FreeDisk))
        } else {
            None
        }
    };
    let (mut disks, mut told) = (Vec::from_iter(signs.disks()), HashSet::new());
    disks.sort_by_key(|disk| disk.folder);
    disks.iter().filter_map(|disk| judge(disk).filter(|_| told.insert(&disk.mount))).collect()
}

/// `now` is the time that is believed, which need not be the machine's.
pub fn certificates(name: &str, signs: &Signs, now: Millis) -> Option<Finding> {
    let before = |time| Vec::from_iter(signs.certificates.iter().filter(|each| each.until < time));
    let (fault, verb, due) = match before(now) {
        expired if expired.is_empty() => (Fault::CertificateExpiring, "expires", before(now + EXPIRY_WARNING)),
        expired => (Fault::CertificateExpired, "expired", expired),
    };
    // Renewing does not help if an authority is among them.
    let first = due.iter().min_by_key(|each| (!each.authority, each.until))?;
    let (kind, remedy) = match first.authority {
        true => ("authority", "Move the workloads to a new cluster, or follow Kubernetes' guide to rotating a CA."),
        false => ("certificate", "Renew the cluster's certificates. That is done over SSH, and needs no API."),
    };
    let summary = format!("The {kind} {} on {name} {verb} on {}.", first.name, day_of(first.until));
    let evidence = format!("{} of its {} certificates: {}", due.len(), signs.certificates.len(), names(&due));
    let finding = Finding::new(fault, Some(name), summary, remedy).because([evidence]);
    Some(finding.offering((!first.authority).then_some(Offer::Renew)).warning_if(fault == Fault::CertificateExpiring))
}

pub fn memory(name: &str, signs: &Signs) -> Option<Finding> {
    let (free, total) = (signs.free_memory()?, signs.facts.system().memory_bytes);
    let largest = signs.facts.all("largest").iter().filter_map(|line| {
        let (kibibytes, program) = line.split_once(' ')?;
        Some(format!("{program} ({})", binary_size(kibibytes.parse::<u64>().ok()?.saturating_mul(1024))))
    });
    let remedy = "Give its largest pods memory limits, move some elsewhere, or add memory.";
    (free < LEAST_MEMORY.max(total / 20)).then(|| {
        Finding::new(Fault::Memory, Some(name), format!("{name} is short of memory."), remedy)
            .because([format!("{} of {} is available", binary_size(free), binary_size(total))])
            .because([format!("The largest programs: {}", largest.collect::<Vec<_>>().join(", "))])
            .warning_if(free >= LEAST_MEMORY)
    })
}

/// Slipway's kubelets start in spite of it.
pub fn swap(name: &str, signs: &Signs) -> Option<Finding> {
    let devices = signs.facts.all("swap");
    let summary = format!("Swap is on again on {name}, which can make its kubelet and runtime slow.");
    let remedy = "Run `sudo swapoff -a` there, and remove whatever turns it on.";
    let finding = Finding::new(Fault::Swap, Some(name), summary, remedy).warning_if(true);
    (!devices.is_empty()).then(|| finding.because([format!("In use as swap: {}", devices.join(", "))]))
}
