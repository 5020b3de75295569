use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use slipway_model::Result;

use crate::{CHART, catalogue, recipe, select};

const OPTIONS: &str = "options:
  - {key: text, label: T, type: text}
  - {key: count, label: C, type: integer, default: 2}
  - {key: hosts, label: H, type: list, default: [a, b]}
";

fn values(template: &str, settings: Value) -> Result<Value> {
    let folder = catalogue(&[("one", &format!("{CHART}{OPTIONS}values:{template}"))]);
    let mut addon = settings;
    addon["name"] = "one".into();
    Ok(recipe(&select(&folder, &json!([addon]).to_string())?, "one")?.values)
}

#[test]
fn expressions_keep_their_types_and_none_leaves_out() {
    let template = "
      count: (( options.count ))
      absent: (( options.text ))
      line: pods=(( cluster.pods )) many=(( options.count > 1 )) {{ .Helm }}
      (( namespace )): 1
      hidden: {$when: options.count > 2, a: 1}
      hosts: [first, {$each: options.hosts, host: (( item )).test}]";
    let wanted = json!({
        "count": 2, "line": "pods=10.8.0.0/16 many=true {{ .Helm }}", "one": 1,
        "hosts": ["first", {"host": "a.test"}, {"host": "b.test"}],
    });
    assert_eq!(values(template, json!({})).unwrap(), wanted);
}

#[test]
fn a_mistaken_expression_is_an_error_and_not_an_empty_text() {
    for template in ["(( options.cuont ))", "x(( options.cuont ))", "x(( options.text ))", "(( 1 + ))"] {
        let error = values(&format!(" {{a: '{template}'}}"), json!({})).expect_err(template);
        assert!(error.cause.contains(template.trim_matches(['(', ')', ' '])), "{error}");
    }
}

#[test]
fn the_profiles_values_and_secrets_go_over_the_catalogues() {
    let settings = json!({"values": {"a": {"list": [3], "dropped": null}}, "secrets": {"a.deep.word": "saved"}});
    let merged = values(" {a: {kept: 1, list: [1, 2], dropped: 1}}", settings).unwrap();
    assert_eq!(merged, json!({"a": {"kept": 1, "list": [3], "dropped": null, "deep": {"word": "[redacted]"}}}));
}

#[test]
fn any_text_of_an_option_stays_that_text() {
    let pieces =
        ["((", "))", "(% if x %)", "{{ a }}", "\n", ": ", "\"", "'", "\\", "#", "- ", "null", "1", "é", "$when"];
    let mut random = StdRng::seed_from_u64(6);
    for _ in 0..100 {
        let text: String =
            (0..random.random_range(1..8)).map(|_| pieces[random.random_range(0..pieces.len())]).collect();
        let template = " {whole: (( options.text )), file: 'a = (( options.text | tojson ))'}";
        let filled = values(template, json!({"options": {"text": text}})).unwrap();
        assert_eq!(filled, json!({"whole": text, "file": format!("a = {}", json!(text))}));
    }
}

#[test]
fn only_a_chart_whose_version_is_settled_goes_into_a_bundle() {
    for (keys, is_pinned) in [
        ("chart: 'oci://registry.test/chart', version: 1.0.0", true),
        ("chart: 'oci://registry.test/chart'", false),
        ("chart: a, repository: 'https://charts.test'", false),
    ] {
        let selection = select(&catalogue(&[("unused", CHART)]), &format!("[{{name: one, {keys}}}]")).unwrap();
        assert_eq!(recipe(&selection, "one").unwrap().ensure_pinned().is_ok(), is_pinned, "{keys}");
    }
}
