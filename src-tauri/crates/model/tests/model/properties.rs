//! Seeded properties of profiles and of quoting: whatever the text, it stays text.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;
use slipway_model::{ErrorCode, Profile};

/// What a shell or YAML gives a meaning to. None does harm if it is run.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "\"", "\\", "`", "$", "$(echo x)", "${HOME}", "!", "!!", ";", "&", "|", "*", "?", "~", "#", " #", "%", "@", "=",
    " ", "\t", "\n", "\r\n", "\r", "\n---\n", "...", ": ", ":", "- ", ",", "[", "]", "{", "}", "&a", "*a", "<<", "|-",
    "null", "true", "no", "1.30", "0x1f", "1e3", "\u{85}", "\u{2028}", "\u{feff}", "\u{1b}[2J", "é", "🚢", "a", "7", "-",
];

const VALID: &str = "name: demo\nkubernetes: 1.34\nssh: {user: ops}\npools:\n  - name: control\n    role: control-plane
    hosts: [10.0.0.1, {address: 10.0.0.2, name: big}]\n    labels: {tier: gold}\n";

fn awkward() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..6).prop_map(|pieces| pieces.concat())
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_mangled_profile_is_read_again_unchanged_or_refused_with_a_remedy(
        at in 0..VALID.len(),
        dropped in 0..12_usize,
        inserted in awkward(),
    ) {
        let text = format!("{}{inserted}{}", &VALID[..at], &VALID[VALID.len().min(at + dropped)..]);
        match Profile::parse(&text) {
            Ok(profile) => prop_assert_eq!(Profile::parse(&profile.to_yaml().unwrap()), Ok(profile)),
            Err(error) => {
                for problem in error.parts() {
                    prop_assert!(matches!(problem.code, ErrorCode::BadInput | ErrorCode::Unsupported), "{}", problem);
                    prop_assert!(problem.remedy.is_some(), "{}", problem);
                }
            }
        }
    }

    #[test]
    fn any_text_in_a_profile_comes_back_from_its_yaml(key in awkward(), value in awkward()) {
        let profile: Profile = serde_json::from_value(json!({
            "name": value,
            "ssh": {"key": value},
            "backups": {"schedule": key, "folder": value},
            "pools": [{"name": key, "role": "worker", "hosts": [value], "labels": {key.clone(): value}}],
            "addons": [{"name": "mine", "values": {key.clone(): [value, {key.clone(): value}]}}],
        }))
        .unwrap();
        let yaml = profile.to_yaml().unwrap();
        prop_assert_eq!(serde_saphyr::from_str::<Profile>(&yaml).ok(), Some(profile), "{}", yaml);
    }

    /// These reach configuration files and word lists, where nothing could quote them.
    #[test]
    fn a_name_that_is_accepted_is_one_plain_word(place in 0..6_usize, middle in awkward()) {
        let text = format!("a{middle}z");
        let at = |here: usize| if here == place { text.as_str() } else { "plain" };
        let (hosts, labels) = (json!([{"address": at(2), "name": at(3)}]), json!({"tier": at(4)}));
        let pool = json!({"name": at(1), "role": "control-plane", "hosts": hosts, "labels": labels});
        let is_accepted = Profile::parse(&json!({"name": at(0), "pools": [pool], "packages": [at(5)]}).to_string()).is_ok();
        prop_assert!(!is_accepted || text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter)));
        prop_assert!(is_accepted || !text.chars().all(|letter| letter.is_ascii_alphanumeric()));
    }
}

#[cfg(target_os = "linux")]
proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn bash_reads_each_word_of_a_suggested_command_as_it_was(words in vec(awkward(), 1..40)) {
        let quoted: Vec<_> = words.iter().map(|word| slipway_model::shell_word(word)).collect();
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &format!("printf '%s\\0' {}", quoted.join(" "))]).env("LC_ALL", "C.UTF-8");
        let printed = String::from_utf8(bash.output().unwrap().stdout).unwrap();
        prop_assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), words);
    }
}
