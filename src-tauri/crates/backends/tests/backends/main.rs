//! The kubeadm backend's decisions, on probes. `probes/debian.tsv` is a lab machine's, cut down to a small server;
//! the other machines are edits of it. `tests/cluster` runs the backend for real.

mod backup_file;
mod checksums;
mod doctor;
mod golden;
mod joining;
mod networks;
mod preflight;
mod properties;
mod quorum;
mod roster;
mod sources;
mod upgrade;

use slipway_backends::kubeadm::{facts::Facts, layout::*};
use slipway_model::{Role, SshSettings};

const DEBIAN: &str = include_str!("probes/debian.tsv");

/// The recorded probe with some text replaced, and more lines after it.
fn facts(edits: &[(&str, &str)], more: &str) -> Facts {
    let probe = edits.iter().fold(DEBIAN.to_owned(), |probe, (from, to)| {
        assert!(probe.contains(from), "{from}");
        probe.replace(from, to)
    });
    Facts::parse(&(probe + more), 0, 0)
}

fn machine(node: &str, host: u8, role: Role, facts: Facts) -> Machine {
    let address = format!("10.77.0.{host}");
    let internal = format!("{address}/16").parse().unwrap();
    let member =
        Member { external: address.clone(), address, ssh: SshSettings::default(), role, node: node.into(), internal };
    Machine {
        made: None,
        member,
        labels: Default::default(),
        taints: vec![],
        max_pods: None,
        facts,
        recorded: None,
        former: None,
        unjoin: None,
    }
}
