//! Seeded properties of planning, and of the scripts and files that machines are given.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::Value;
use slipway_backends::{
    cloud::roster::{Fate, Present, Wanted, roster},
    kubeadm::{config, upgrade::route},
};
use slipway_model::{Role, Secret, Version, profile::Taint};

use crate::{facts, golden::layout};

/// What a shell or YAML gives a meaning to. None does harm if it is run.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "\"", "\\", "`", "$", "$(echo x)", "${HOME}", "!", ";", "&", "|", "*", "~", ":~", " #", " ", "\t", "\n", "\r",
    "\n---\n", ": ", "- ", "[", "{", "&a", "null", "no", "1.30", "\u{85}", "\u{1b}", "é", "a",
];

fn awkward() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..8).prop_map(|pieces| pieces.concat())
}

fn release() -> impl Strategy<Value = Version> {
    (33..39_u32, 0..4_u32).prop_map(|(minor, patch)| Version { minor, patch })
}

fn present() -> impl Strategy<Value = Present> {
    (select(vec![Role::ControlPlane, Role::Worker]), any::<[bool; 5]>()).prop_map(|(role, is)| Present {
        pool: format!("{role:?}"),
        role,
        outdated: is[0],
        claimed: is[1] || is[2],
        joined: is[2],
        stopped: is[3],
        lost: is[3] && is[4],
        ..Present::default()
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_upgrade_skips_no_minor_and_lowers_no_node(running in vec(release(), 1..3), target in release()) {
        let stops: Vec<_> = (33..39).map(|minor| Version { minor, patch: 2 }).collect();
        let planned = route(&running, &stops, target);
        prop_assert_eq!(planned.is_err(), running.iter().any(|node| *node > target));
        if let Ok(hops) = planned {
            let mut oldest = *running.iter().min().unwrap();
            for hop in hops {
                prop_assert!(hop > oldest && hop.minor <= oldest.minor + 1, "{} after {}", hop, oldest);
                prop_assert!(running.iter().all(|node| node.minor != hop.minor || *node <= hop));
                oldest = hop;
            }
            prop_assert_eq!(oldest, target);
        }
    }

    #[test]
    fn no_edit_lets_the_last_control_plane_with_data_leave(
        present in vec(present(), 0..8),
        counts in (1..4_usize, 0..4_usize),
        batch in 1..3_usize,
    ) {
        let wanted = [(Role::ControlPlane, counts.0), (Role::Worker, counts.1)]
            .map(|(role, count)| Wanted { pool: format!("{role:?}"), role, count });
        let fates = roster(&wanted, &present, &[], batch).fates;
        let has_data = |each: &Present| each.role == Role::ControlPlane && each.joined && !each.lost;
        let is_kept = present.iter().zip(&fates).any(|(each, fate)| has_data(each) && *fate != Fate::Leaves);
        prop_assert_eq!(is_kept, present.iter().any(has_data));
        prop_assert!(present.iter().zip(&fates).all(|(each, fate)| !each.lost || *fate == Fate::Leaves));
    }

    #[test]
    fn any_text_comes_back_from_kubeadms_yaml(name in awkward(), value in awkward()) {
        let mut layout = layout(38, facts(&[], ""));
        layout.machines[1].member.node = name.clone();
        layout.machines[1].taints = vec![Taint { key: name.clone(), value: value.clone(), effect: "NoSchedule".into() }];
        let yaml = config::join(&layout, &layout.machines[1], &Secret::new(value.as_str())).unwrap();
        let read: Value = serde_saphyr::from_str(&yaml).unwrap();
        prop_assert_eq!(read["nodeRegistration"]["name"].as_str(), Some(name.as_str()));
        prop_assert_eq!(read["nodeRegistration"]["taints"][0]["value"].as_str(), Some(value.as_str()));
        prop_assert_eq!(read["discovery"]["tlsBootstrapToken"].as_str(), Some(value.as_str()));
    }
}

#[cfg(target_os = "linux")]
proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn bash_gets_each_input_of_a_script_as_it_was(first in awkward(), second in awkward()) {
        const BODY: &str = "# The body, which must not run here.";
        let script = slipway_backends::kubeadm::stages::download(&layout(38, facts(&[], "")), Vec::new());
        let text = script.set("FIRST", &first).set("SECOND", &second).before(BODY).text().unwrap();
        let inputs = text.split_once(BODY).unwrap().0;
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &format!(r#"{inputs}printf '%s\0' "$FIRST" "$SECOND""#)]).env("LC_ALL", "C");
        prop_assert_eq!(String::from_utf8(bash.output().unwrap().stdout).unwrap(), format!("{first}\0{second}\0"));
    }
}
