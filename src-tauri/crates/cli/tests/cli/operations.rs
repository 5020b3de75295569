//! Operations that another process runs. That process is this test, with steps of its own on the real engine.

use std::{
    io::{BufRead, BufReader, Read},
    process::Stdio,
    sync::Arc,
};

use serde_json::{Value, json};
use slipway_engine::{Job, Running, Step};
use slipway_model::{ClusterRecord, Error, ErrorCode, OperationKind, OperationState, Profile};
use slipway_store::Store;
use tokio::sync::Notify;

use crate::{Site, assert_has, profile};

fn start(site: &Site, steps: Vec<Step>) -> Running {
    let store = Store::open(&site.path("data")).unwrap();
    let profile = Profile::parse(&profile("demo")).unwrap();
    let (id, kubernetes) = ("demo-id".to_owned(), profile.kubernetes.clone());
    store
        .save_cluster(&ClusterRecord { id: id.clone(), profile, kubernetes, resolved: Value::Null, created_at: 0 })
        .unwrap();
    let job = Job {
        companion: None,
        cluster_id: id,
        cluster: "demo".into(),
        kind: OperationKind::Create,
        input: Value::Null,
        steps,
        concurrency: 8,
    };
    slipway_engine::start(&store, store.lock("demo").unwrap(), job).unwrap()
}

fn endless() -> Vec<Step> {
    vec![Step::new("127.0.0.1", "packages", "Install packages", |_| std::future::pending())]
}

#[tokio::test(flavor = "multi_thread")]
async fn cancel_stops_another_process_and_says_when_nothing_runs() {
    let site = Site::new();
    let running = start(&site, endless());
    site.write("demo.yaml", &profile("demo"));
    assert_eq!(site.json("list", 0)[0]["state"], "creating");
    assert_has(&site.run("apply demo.yaml --yes", 1).stderr, &["slipway cancel demo"]);
    assert_has(&site.run("delete demo", 2).stderr, &["Cancel the running create", "--yes"]);
    assert_eq!(site.json("forget demo --yes", 1)["error"]["code"], "busy");
    assert_eq!(site.json("activity demo", 0)[0]["cancelRequested"], false);

    assert_has(&site.run("cancel demo", 0).stdout, &["was cancelled", "slipway resume demo"]);
    assert_eq!(running.finished().await.unwrap().state, OperationState::Cancelled);
    assert_has(&site.run("cancel demo", 0).stdout, &["Nothing is running"]);
    assert_eq!(site.json("cancel demo", 0), json!({ "operation": null }));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_shows_its_log_its_remedy_and_how_to_resume() {
    let (site, go) = (Site::new(), Arc::new(Notify::new()));
    let gate = go.clone();
    let fails = Step::new("127.0.0.1", "init", "Start the control plane", move |context| {
        let gate = gate.clone();
        async move {
            gate.notified().await;
            (1..=30).for_each(|number| context.log(&format!("line {number}.")));
            Err(Error::new(ErrorCode::Command, "The disk is full.").remedy("Free some room."))
        }
    });
    let running = start(&site, vec![fails]);
    let mut watch = site.command("watch demo --json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stderr, mut printed) = (BufReader::new(watch.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut printed).unwrap();
    assert_has(&printed, &["127.0.0.1  Start the control plane: started"]);
    go.notify_one();
    stderr.read_to_string(&mut printed).unwrap();
    let ended = watch.wait_with_output().unwrap();

    assert_eq!(ended.status.code(), Some(1));
    assert_has(
        &printed,
        &["failed after", "line 30.", "127.0.0.1: The disk is full.", "Free some room.", "slipway resume demo"],
    );
    assert!(!printed.contains("line 1.") && !printed.contains('\x1b'), "{printed}");
    let document: Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert_eq!([&document["error"]["code"], &document["operation"]["state"]], ["command", "failed"]);

    let status = site.json("status demo", 0);
    assert_eq!(
        json!([status["state"], status["nodes"], status["operation"]["id"]]),
        json!(["failed", [], running.id()])
    );
    assert_has(&site.run("status demo", 0).stdout, &["The disk is full.", "slipway resume demo"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn logs_are_whole_and_outlive_a_forgotten_cluster() {
    let site = Site::new();
    let talks = |kind| {
        Step::new("127.0.0.1", kind, kind, |context| async move {
            (0..2000).for_each(|number| context.log(&number.to_string()));
            Ok(())
        })
    };
    let id = start(&site, ["a", "b", "c"].map(talks).into()).finished().await.unwrap().id;
    assert_eq!(site.run("logs demo", 0).stdout.lines().count(), 6000);
    assert_eq!(site.json("logs demo --step 127.0.0.1/b", 0).as_array().unwrap().len(), 2000);
    assert_has(&site.run("logs demo --step b", 2).stderr, &["slipway activity --operation"]);
    assert_has(&site.run(&format!("logs other --operation {id}"), 2).stderr, &["belongs to demo"]);
    assert_eq!(site.json(&format!("activity --operation {id}"), 0)["steps"][2]["key"], "127.0.0.1/c");

    assert_has(&site.run("forget demo", 2).stderr, &["--yes"]);
    assert_eq!(site.json("list", 0)[0]["state"], "ready");
    site.run("forget demo --yes", 0);
    assert_eq!(site.json("list", 0), json!([]));
    assert_eq!(site.run(&format!("logs --operation {id}"), 0).stdout.lines().count(), 6000);
}
