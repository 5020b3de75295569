//! Deadlines, cancellation, and processes that die.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use slipway_engine::{Companion, Job, Step};
use slipway_model::{Error, ErrorCode, OperationState, StepState::*};
use slipway_store::Store;

use crate::{Site, hangs, job, key, start, states, succeeds, until};

type Events = Arc<Mutex<Vec<&'static str>>>;

struct NotesDrop(Events);

impl Drop for NotesDrop {
    fn drop(&mut self) {
        self.0.lock().unwrap().push("dropped");
    }
}

/// Never ends, and notes what is done to it.
fn observed(events: &Events) -> Step {
    let (for_work, for_cleanup) = (events.clone(), events.clone());
    let work = move |_| {
        let held = NotesDrop(for_work.clone());
        async move {
            let _held = held;
            std::future::pending().await
        }
    };
    Step::new("lane", "observed", "Observed", work).on_stop(move || {
        for_cleanup.lock().unwrap().push("cleaned up");
        async {}
    })
}

#[tokio::test]
async fn a_timeout_says_what_was_in_the_way() {
    let (site, events) = (Site::new(), Events::default());
    let waits = Step::new("lane", "waits", "Join", |context| async move {
        for what in ["the API", "the API", "the node to be Ready"] {
            context.waiting_for(what);
        }
        std::future::pending().await
    });
    let retries = Step::new("lane", "retries", "Dial", |_| async {
        Err(Error::new(ErrorCode::Unreachable, "It refused.").remedy("Start sshd.").transient())
    });
    let detail =
        site.run([waits, retries, observed(&events)].map(|step| step.deadline(Duration::from_secs(1))).into()).await;
    let errors: Vec<&Error> = detail.steps.iter().flat_map(|step| &step.error).collect();
    assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [ErrorCode::Timeout; 3]);
    assert_eq!(errors[0].cause, "\"Join\" did not finish within 1 s. It was waiting for the node to be Ready.");
    assert_eq!(errors[1].to_string(), "lane: \"Dial\" did not finish within 1 s. It refused. Start sshd.");
    assert_eq!(*events.lock().unwrap(), ["dropped", "cleaned up"]);
    assert_eq!(site.log(detail.operation.id).iter().filter(|line| line.starts_with("Waiting for")).count(), 2);
}

#[tokio::test]
async fn a_cleanup_that_hangs_is_given_up() {
    let site = Site::new();
    let detail = site.run(vec![hangs("a").deadline(Duration::from_secs(1)).on_stop(std::future::pending)]).await;
    assert_eq!(states(&detail), [Failed]);
    assert!(site.log(detail.operation.id)[0].contains("may still be running"));
}

#[tokio::test]
async fn another_store_can_cancel() {
    let (site, events) = (Site::new(), Events::default());
    let running =
        site.start(vec![succeeds("a"), observed(&events).after(key("a")), succeeds("c").after(key("observed"))]);
    let other = Store::open(site.store.folder()).unwrap();
    until(|| states(&other.operation(running.id()).unwrap()) == [Done, Running, Pending]).await;
    assert_eq!(other.lock("demo").unwrap_err().code, ErrorCode::Busy);

    other.request_cancel(running.id()).unwrap();
    let detail = site.finish(running).await;
    assert_eq!((detail.operation.state, states(&detail)), (OperationState::Cancelled, vec![Done, Stopped, Pending]));
    assert_eq!(*events.lock().unwrap(), ["dropped", "cleaned up"]);
    other.lock("demo").unwrap();
}

#[tokio::test]
async fn dropping_the_handle_does_not_stop_the_work() {
    let site = Site::new();
    let id = site.start(vec![succeeds("a")]).id();
    until(|| site.store.operation(id).unwrap().operation.state == OperationState::Succeeded).await;
}

#[tokio::test]
async fn a_killed_process_frees_its_lock_and_is_seen_as_interrupted() {
    const FOLDER: &str = "ENGINE_TEST_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        let steps = vec![succeeds("a"), hangs("b").after(key("a")).deadline(Duration::from_secs(150))];
        start(&Store::open(Path::new(&folder)).unwrap(), steps, 1).unwrap().finished().await.unwrap();
        return;
    }
    let site = Site::new();
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "stopping::a_killed_process_frees_its_lock_and_is_seen_as_interrupted"])
        .env(FOLDER, site.store.folder())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    until(|| site.store.operation(1).is_ok_and(|detail| states(&detail) == [Done, Running])).await;
    assert_eq!(site.store.lock("demo").unwrap_err().code, ErrorCode::Busy);
    let alive = site.store.revision().unwrap();

    child.kill().unwrap();
    child.wait().unwrap();
    assert_ne!(site.store.revision().unwrap(), alive);
    let detail = site.store.operation(1).unwrap();
    assert_eq!((detail.operation.state, states(&detail)), (OperationState::Interrupted, vec![Done, Stopped]));
    assert_eq!(site.run(vec![succeeds("b")]).await.operation.state, OperationState::Succeeded);
}

#[tokio::test]
async fn a_companion_outlasts_the_steps_and_its_failure_stops_them() {
    let (site, events) = (Site::new(), Events::default());
    let run = |steps, companion| {
        let job = Job { companion: Some(companion), ..job(steps, 1) };
        site.finish(slipway_engine::start(&site.store, site.store.lock("demo").unwrap(), job).unwrap())
    };
    let noted = events.clone();
    let tidies: Companion = Box::new(|ended| {
        Box::pin(async move {
            ended.cancelled().await;
            noted.lock().unwrap().push("tidied");
            Ok(())
        })
    });
    assert_eq!(run(vec![succeeds("a")], tidies).await.operation.state, OperationState::Succeeded);
    assert_eq!(*events.lock().unwrap(), ["tidied"]);

    let fails: Companion = Box::new(|_| Box::pin(async { Err(Error::new(ErrorCode::Busy, "Taken over.")) }));
    let ended = run(vec![hangs("a")], fails).await.operation;
    assert_eq!((ended.state, ended.error.unwrap().code), (OperationState::Failed, ErrorCode::Busy));
}
