use crate::{CHART, catalogue, select};

fn refusal(entries: &[(&str, &str)], addons: &str) -> String {
    select(&catalogue(entries), addons).err().expect(addons).to_string()
}

#[test]
fn what_is_needed_comes_first_and_once() {
    let top = format!("{CHART}needs: [left, right, {{addon: never, when: cluster.minor < 30}}]");
    let (left, right) = (format!("{CHART}needs: [base]\nafter: [right, never]"), format!("{CHART}needs: [base]"));
    let folder = catalogue(&[("top", &top), ("left", &left), ("right", &right), ("base", CHART), ("never", CHART)]);
    let selection = select(&folder, "[top, base]").unwrap();
    let order: Vec<_> = selection.wanted.iter().map(|each| (each.name(), each.listed)).collect();
    assert_eq!(order, [("base", true), ("right", false), ("left", false), ("top", true)]);
    assert_eq!(selection.get("base").unwrap().needed_by, ["left", "right"]);
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    for (keys, words) in [
        ("needs: [one]", "wait for each other: one"),
        ("needs: [twoo]", "Did you mean `two`?"),
        ("conflicts: [two]\nneeds: [two]", "one cannot run beside two"),
        ("kubernetes: {from: 1.40}", "needs Kubernetes 1.40 or newer, not 1.35"),
        ("retired: {why: It ended., successor: two}", "It ended. Use `two`."),
        ("checks: [{unless: cloud.provider, cause: '(( cluster.name )) is on no cloud.', remedy: R}]", "demo is on no"),
        ("category: network", "is a pod network"),
        ("optoins: []", "optoins"),
        ("options: [{key: a, label: A, type: integer, default: 0, min: 1}]", "default that it would refuse"),
        ("manifests: [{url: 'https://a.test/a'}]", "`url` with `sha256`"),
    ] {
        let said = refusal(&[("one", &format!("{CHART}{keys}")), ("two", CHART)], "[one]");
        assert!(said.contains(words), "{keys}: {said}");
    }
}

#[test]
fn a_newer_kubernetes_than_the_makers_tried_only_warns() {
    let folder = catalogue(&[("one", &format!("{CHART}kubernetes: {{to: 1.34}}")), ("broken", "[")]);
    assert_eq!(select(&folder, "[one]").unwrap().warnings.len(), 1);
}

#[test]
fn options_are_checked_by_their_types_and_never_quoted() {
    let one = format!(
        "{CHART}options:
          - {{key: count, label: C, type: integer, min: 1, max: 5}}
          - {{key: host, label: H, type: text, pattern: '[a-z]+', required: true}}
          - {{key: hosts, label: H, type: list, pattern: '[a-z]+'}}
          - {{key: mode, label: M, type: choice, choices: [fast, safe]}}
          - {{key: debug, label: D, type: boolean}}"
    );
    for (options, words) in [
        ("", "addons[0].options.host: one needs the option `host`"),
        ("host: \"abc\\nhidden\"", "not in the form"),
        ("host: 1.10", "put it in quotes"),
        ("host: a, hosts: [b, hidden!]", "options.hosts"),
        ("host: a, count: 6", "a whole number from 1 to 5"),
        ("host: a, count: 1.5", "a whole number"),
        ("host: a, mode: hidden", "one of fast, safe"),
        ("host: a, debug: hidden", "true or false"),
        ("host: a, cuont: 1", "Did you mean `count`?"),
    ] {
        let said = refusal(&[("one", &one)], &format!("[{{name: one, options: {{{options}}}}}]"));
        assert!(said.contains(words) && !said.contains("hidden"), "{options}: {said}");
    }
    select(&catalogue(&[("one", &one)]), "[{name: one, options: {host: a, hosts: b, mode: Fast, count: 5}}]").unwrap();
}

#[test]
fn a_source_that_is_unsafe_or_muddled_is_refused_with_its_line() {
    for (keys, words) in [
        ("chart: 'http://a.test/a.tgz'", "does not download"),
        ("chart: a, repository: 'https://me:word@a.test'", "holds a login"),
        ("manifest: 'https://a.test/a'", "needs its checksum"),
        ("manifest: a, sha256: abc", "not a SHA-256"),
        ("manifest: a, chart: b", "not both"),
        ("chart: a, valeus: {}", "Did you mean `values`?"),
        ("namespace: a", "fixes this add-on's namespace"),
    ] {
        let said = refusal(&[("one", CHART)], &format!("[{{name: one, {keys}}}]"));
        assert!(said.contains(words) && said.contains("line 3"), "{keys}: {said}");
    }
}
