//! Proxies, mirrors and bundles: what a profile may say, and what that changes on machines.

use std::{collections::BTreeMap, sync::Arc};

use slipway_backends::kubeadm::{
    layout::Layout,
    stages::{self, Stage},
    supply::{self, Needs},
};
use slipway_bundle::{Image, Manifest, Writer};
use slipway_model::{Architecture, ImageName, Profile, Secret, Version, profile::Proxy};

use crate::{facts, golden::layout};

fn stage(layout: &Layout, machine: usize, kind: &str) -> Stage {
    let all = stages::preparation(layout, &layout.machines[machine]).unwrap();
    all.into_iter().find(|stage| stage.kind == kind).unwrap()
}

/// Those of the stages that install something, or run it.
fn digests(layout: &Layout) -> [String; 5] {
    ["claim", "packages", "runtime", "kubernetes", "containerd"].map(|kind| stage(layout, 0, kind).script.digest())
}

fn proxied() -> Layout {
    let mut layout = layout(38, facts(&[], ""));
    layout.api.address = Some("k8s.example.com:443".into());
    layout.supply.proxy_password = Some(Secret::new("hunter2"));
    layout.supply.proxy_entry = Some("credential/1".into());
    layout.supply.proxy = Some(Proxy {
        url: "http://proxy.example:3128/".into(),
        user: Some("CORP\\o'neil".into()),
        credential: Some("office".into()),
        except: Some(vec!["*.corp.example".into()]),
    });
    layout
}

#[test]
fn the_cluster_is_exempt_from_its_proxy_whose_password_is_in_no_input() {
    let mut layout = proxied();
    let before = stage(&layout, 0, "sources");
    let lines: Vec<_> = before.script.variables()["PROXY_SETTINGS"].lines().collect();
    assert!(lines.contains(&"HTTPS_PROXY='http://CORP%5Co%27neil:credential%2F1@proxy.example:3128'"), "{lines:?}");
    let exempt = ".cluster.local,.corp.example,.svc,10.244.0.0/16,10.77.0.0/16,10.96.0.0/12,127.0.0.1,::1,k8s.example.com,localhost";
    assert!(lines.contains(&format!("no_proxy='{exempt}'").as_str()), "{lines:?}");
    assert!(!format!("{:?} {:?}", before.script.variables(), before.effects).contains("hunter2"));
    for kind in ["packages", "runtime", "kubernetes"] {
        assert!(stage(&layout, 0, kind).after.contains(&"sources"), "{kind}");
    }

    layout.machines.pop();
    assert_eq!(stage(&layout, 0, "sources").script.digest(), before.script.digest());
}

#[test]
fn a_new_password_under_the_old_name_reaches_the_machines() {
    let mut layout = proxied();
    layout.supply.proxy_entry = Some("credential/2".into());
    assert_ne!(stage(&layout, 0, "sources").script.digest(), stage(&proxied(), 0, "sources").script.digest());
}

#[test]
fn a_mirror_in_an_exempt_range_is_listed_by_its_address() {
    let mut layout = proxied();
    layout.supply.proxy.as_mut().unwrap().except = Some(vec!["192.0.2.0/24".into()]);
    let mirrors = [
        ("docker.io", "https://192.0.2.9:5000/v2/hub"),
        ("ghcr.io", "http://10.77.9.9"),
        ("quay.io", "https://198.51.100.9"),
    ];
    layout.supply.mirrors = mirrors.map(|(registry, url)| (registry.to_owned(), url.to_owned())).into();
    let script = stage(&layout, 0, "sources").script;
    let is_listed = |address: &str| script.variables()["PROXY_SETTINGS"].contains(&format!(",{address},"));
    assert_eq!(["192.0.2.9", "10.77.9.9", "198.51.100.9"].map(is_listed), [true, true, false]);
}

#[test]
fn sources_are_withdrawn_once_and_only_where_there_were_some() {
    let plain = layout(38, facts(&[], ""));
    let withdrawing = |mark: String| {
        let layout = layout(38, facts(&[], &mark));
        !stage(&layout, 0, "sources").still_to_do(&layout.lead().facts).is_empty()
    };
    let mark_of = |layout: &Layout| format!("mark\tsources {}", stage(layout, 0, "sources").script.digest());
    assert!(!withdrawing(String::new()));
    assert!(withdrawing(mark_of(&proxied())));
    assert!(!withdrawing(mark_of(&plain)));
    assert_eq!(digests(&proxied()), digests(&plain));
}

#[test]
fn a_mirrors_address_leads_to_its_images() {
    let mut layout = layout(38, facts(&[], ""));
    let mirrors = [("docker.io", "https://m.example/v2/hub/"), ("quay.io", "http://m.example:5000")];
    layout.supply.mirrors = mirrors.map(|(registry, url)| (registry.to_owned(), url.to_owned())).into();
    assert_eq!(
        stage(&layout, 1, "sources").script.variables()["MIRRORS"],
        "docker.io https://m.example/v2/hub\nquay.io http://m.example:5000/v2"
    );
}

#[tokio::test]
async fn a_bundle_gives_a_worker_what_can_run_there_and_installs_nothing_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(&folder.path().join("a.bundle")).unwrap();
    let top = writer.add(&b"{}"[..], "the sample").unwrap();
    let parts = [(Architecture::Amd64, [top.clone()].into())].into();
    let image = Image { top, parts, ..Image::default() };
    let own =
        ["etcd:3", "pause:3", "coredns/coredns:v1", "kube-proxy:v1"].map(|name| format!("registry.k8s.io/{name}"));
    let workload = "quay.io/a/b:1".to_owned();
    let manifest = Manifest {
        runtime: supply::runtime(None),
        images: own.iter().chain([&workload]).map(|name| (name.clone(), image.clone())).collect(),
        releases: BTreeMap::from([(Version { minor: 38, patch: 0 }, own.to_vec())]),
        workloads: [workload.clone()].into(),
        ..Manifest::default()
    };
    let mut layout = layout(38, facts(&[], ""));
    let before = digests(&layout);
    layout.supply.bundle = Some(Arc::new(writer.finish(&manifest).await.unwrap()));

    assert_eq!(digests(&layout), before);
    let loaded = |machine| stage(&layout, machine, "images").script.needs().clone();
    assert_eq!(loaded(0), Needs::Images(own.iter().chain([&workload]).cloned().collect()));
    assert_eq!(loaded(1), Needs::Images(own[1..].iter().chain([&workload]).cloned().collect()));
}

#[test]
fn an_image_is_named_as_a_node_looks_for_it() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (written, full) in [
        ("nginx".to_owned(), "docker.io/library/nginx:latest".to_owned()),
        ("index.docker.io/a/b:1".into(), "docker.io/a/b:1".into()),
        ("localhost:5000/b".into(), "localhost:5000/b:latest".into()),
        (format!("quay.io/a/b:v1@{digest}"), format!("quay.io/a/b@{digest}")),
    ] {
        assert_eq!(written.parse::<ImageName>().unwrap().to_string(), full);
    }
    for wrong in ["", "-a", "a b", "a/../b", "A", "a:", "a@sha256:1", "https://quay.io/a", "a\nb"] {
        assert!(wrong.parse::<ImageName>().is_err(), "{wrong}");
    }
}

#[test]
fn wrong_sources_are_refused_at_their_key_and_no_password_is_repeated() {
    let parse = |sources: &str| {
        Profile::parse(&format!("name: a\npools: [{{name: a, role: control-plane, hosts: [a]}}]\nsources: {sources}"))
    };
    let right = "{proxy: {url: 'http://[::1]:3128/', except: [.a, '*.b', 10.0.0.0/8, 'c:5000']}, mirrors: {'a:1': 'https://b/v2/c'}}";
    parse(right).unwrap();
    for (sources, key) in [
        ("{proxy: {url: 'http://pat:hunter2@proxy'}}", "proxy.url"),
        ("{proxy: {url: 'socks5://proxy'}}", "proxy.url"),
        ("{proxy: {url: \"http://proxy'\"}}", "proxy.url"),
        ("{proxy: {url: 'http://proxy', user: pat}}", "proxy.credential"),
        ("{proxy: {url: 'http://proxy', except: ['a,b']}}", "proxy.except[0]"),
        ("{mirrors: {docker.io: 'https://pat:hunter2@mirror'}}", "mirrors"),
        ("{mirrors: {'../a': 'https://mirror'}}", "mirrors"),
        ("{images: ['a b']}", "images[0]"),
    ] {
        let error = parse(sources).unwrap_err().to_string();
        assert!(error.contains(&format!("(sources.{key})")) && !error.contains("hunter2"), "{error}");
    }
    let nested = Profile::parse("name: a\nbackend: nested\nhost: b\nsources: {bundle: c}").unwrap_err();
    assert!(nested.cause.contains("does not take this key"), "{nested}");
}
