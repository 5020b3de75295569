//! Profiles: bad ones, ones whose machines do not answer, and saved ones.

use std::fs;

use serde_json::json;

use crate::{Site, assert_has, profile};

#[test]
fn a_bad_profile_names_its_line_and_the_nearest_key() {
    let site = Site::new();
    site.write("bad.yaml", &format!("\u{feff}{}", profile("demo").replacen("hosts", "hots", 1).replace('\n', "\r\n")));
    for command in ["plan", "apply --yes", "profile import"] {
        assert_has(&site.run(&format!("{command} bad.yaml"), 2).stderr, &["bad.yaml line 6", "hots", "hosts"]);
        assert_has(&site.run(&format!("{command} absent.yaml"), 2).stderr, &["absent.yaml"]);
    }
}

#[test]
fn every_unreachable_machine_is_reported_and_nothing_is_recorded() {
    let site = Site::new();
    site.write("demo.yaml", &profile("demo"));
    for line in ["plan demo.yaml", "apply demo.yaml --yes --accept-new-host-keys"] {
        let (error, printed) = (site.json(line, 1)["error"].take(), site.run(line, 1).stderr);
        let problems = error["problems"].as_array().unwrap();
        let found: Vec<_> = problems.iter().map(|problem| json!([problem["subject"], problem["code"]])).collect();
        assert_eq!(found, [json!(["127.0.0.1", "unreachable"]), json!(["127.0.0.2", "unreachable"])]);
        for problem in problems {
            assert_has(&printed, &["subject", "cause", "remedy"].map(|part| problem[part].as_str().unwrap()));
        }
    }
    assert_eq!([site.json("list", 0), site.json("activity", 0)], [json!([]), json!([])]);
}

#[test]
fn probe_reports_each_machine_and_fails_if_one_is_unfit() {
    let site = Site::new();
    let reports = site.json("probe ops@127.0.0.1:1 127.0.0.2 --user ops --port 1", 1);
    assert_eq!([&reports[0]["address"], &reports[1]["problems"][0]["code"]], ["127.0.0.1", "unreachable"]);
    assert_has(&site.run("probe 127.0.0.1:notaport", 2).stderr, &["notaport"]);
}

#[test]
fn a_saved_profile_keeps_its_text() {
    let site = Site::new();
    site.write("demo.yaml", &profile("demo"));
    site.run("profile import demo.yaml", 0);
    assert_has(&site.run("profile import demo.yaml", 1).stderr, &["--replace"]);
    site.run("profile import demo.yaml --replace", 0);
    assert_eq!(site.run("profile show demo", 0).stdout, profile("demo"));
    site.run("profile export demo out.yaml", 0);
    assert_eq!(fs::read_to_string(site.path("out.yaml")).unwrap(), profile("demo"));

    let copy = site.json("profile duplicate demo", 0)["profile"]["name"].take();
    assert_has(&site.run("profile remove demo", 2).stderr, &["--yes"]);
    site.run("profile remove demo --yes", 0);
    site.run("profile show demo", 2);
    let left = site.json("profile list", 0);
    assert_eq!((left.as_array().unwrap().len(), &left[0]["profile"]["name"]), (1, &copy));
}
