//! The journal and the locks.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use slipway_model::{ErrorCode, Millis, OperationKind, OperationState, StepState};
use slipway_store::{Entry, Journal, MAX_LOG_LINES, NewOperation, NewStep, Store};

use crate::{cluster, new_store};

/// Each step is its key, which is also its kind; its estimate; and what it waits for.
fn begin(store: &Store, steps: &[(&str, Millis, &[&str])]) -> Journal {
    let after: Vec<Vec<String>> = steps.iter().map(|step| step.2.iter().map(|&key| key.into()).collect()).collect();
    let steps = steps.iter().zip(&after);
    let steps = steps.map(|(&(key, estimate_ms, _), after)| NewStep {
        key,
        lane: "l",
        kind: key,
        title: key,
        after,
        estimate_ms,
    });
    let input = serde_json::json!({ "approved": true });
    let new = NewOperation {
        cluster_id: "demo-id",
        cluster: "demo",
        kind: OperationKind::Create,
        input: &input,
        steps: steps.collect(),
    };
    store.begin_operation(store.lock("demo").unwrap(), &new).unwrap()
}

fn ran(step: &str, from: Millis, to: Millis, state: StepState) -> [Entry; 2] {
    [Entry::Attempt { step: step.into(), at: from }, Entry::End { step: step.into(), at: to, state, error: None }]
}

#[test]
fn a_held_lock_is_busy_for_that_cluster_only() {
    let (folder, store) = new_store();
    let other = Store::open(folder.path()).unwrap();
    let lock = store.lock("demo").unwrap();
    let busy = other.lock("demo").unwrap_err();
    assert_eq!(busy.code, ErrorCode::Busy);
    assert!(busy.remedy.unwrap().contains("slipway cancel demo"));
    other.lock("../any/name\0").unwrap();
    drop(lock);
    other.lock("demo").unwrap();
}

#[test]
fn a_planner_does_not_revive_a_dead_operation() {
    let (folder, store) = new_store();
    let watcher = Store::open(folder.path()).unwrap();
    let journal = begin(&store, &[("a", 1, &[]), ("b", 1, &["a"])]);
    let (id, last_sign) = (journal.id(), slipway_store::now() + 5);
    journal.append(&[Entry::Attempt { step: "a".into(), at: last_sign }]).unwrap();
    assert_eq!(watcher.operation(id).unwrap().operation.state, OperationState::Running);
    drop(journal);

    let _planning = store.lock("demo").unwrap();
    let detail = watcher.operation(id).unwrap();
    assert_eq!((detail.operation.state, detail.operation.finished_at), (OperationState::Interrupted, Some(last_sign)));
    assert_eq!([detail.steps[0].state, detail.steps[1].state], [StepState::Stopped, StepState::Pending]);
    assert_eq!(detail.remaining_ms, None);
}

#[test]
fn watchers_never_take_a_live_operation_for_dead_nor_get_in_its_way() {
    let (folder, store) = new_store();
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let watcher = Store::open(folder.path()).unwrap();
                while !done.load(Ordering::Relaxed) {
                    let seen = watcher.operations(None, 5).unwrap();
                    assert!(seen.iter().all(|operation| operation.state != OperationState::Interrupted));
                }
            });
        }
        let runner = scope.spawn(|| {
            for _ in 0..50 {
                let ended = begin(&store, &[]).finish(OperationState::Succeeded, None).unwrap();
                assert_eq!(ended.state, OperationState::Succeeded);
            }
        });
        let ran = runner.join();
        done.store(true, Ordering::Relaxed);
        ran.unwrap();
    });
}

#[test]
fn only_the_latest_unfinished_operation_of_a_recorded_cluster_is_resumable() {
    let (_folder, store) = new_store();
    let resumable =
        || store.operations(Some("demo-id"), 9).unwrap().iter().map(|each| each.resumable).collect::<Vec<_>>();
    store.save_cluster(&cluster("demo")).unwrap();
    begin(&store, &[]).finish(OperationState::Failed, None).unwrap();
    let latest = begin(&store, &[]);
    assert_eq!(resumable(), [false, false]);
    let id = latest.finish(OperationState::Cancelled, None).unwrap().id;
    assert_eq!(resumable(), [true, false]);
    store.remove_cluster("demo-id").unwrap();
    assert_eq!(resumable(), [false, false]);
    assert_eq!(store.operation_input(id).unwrap()["approved"], true);
    assert_eq!(store.operation(id + 1).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn the_time_left_is_the_longest_chain_that_can_still_run() {
    let (_folder, store) = new_store();
    let steps: [(&str, Millis, &[&str]); 5] = [
        ("end", 1, &["long", "short"]),
        ("long", 100, &["first"]),
        ("short", 10, &["first"]),
        ("first", 1000, &[]),
        ("apart", 5, &[]),
    ];
    let journal = begin(&store, &steps);
    let left = || store.operation(journal.id()).unwrap().remaining_ms.unwrap();
    assert_eq!(left(), 1101);
    journal.append(&[Entry::Attempt { step: "first".into(), at: 0 }]).unwrap();
    assert_eq!(left(), 101, "an overdue step counts as about to end");
    journal.append(&ran("first", 0, 1, StepState::Done)).unwrap();
    journal.append(&ran("long", 1, 2, StepState::Failed)).unwrap();
    assert_eq!(left(), 10);
    assert_eq!(store.operation(journal.id()).unwrap().operation.steps_done, 1);
}

#[test]
fn the_expected_time_is_the_median_of_successful_steps_of_the_kind() {
    let (_folder, store) = new_store();
    for (took, state) in
        [(10, StepState::Done), (9000, StepState::Done), (30, StepState::Done), (5000, StepState::Failed)]
    {
        begin(&store, &[("known", 7, &[])]).append(&ran("known", 0, took, state)).unwrap();
    }
    let journal = begin(&store, &[("known", 7, &[]), ("new", 7, &[])]);
    let steps = store.operation(journal.id()).unwrap().steps;
    assert_eq!([steps[0].expected_ms, steps[1].expected_ms], [30, 7]);
}

#[test]
fn each_log_keeps_its_tail_and_can_be_paged() {
    let (_folder, store) = new_store();
    let journal = begin(&store, &[("quiet", 1, &[]), ("loud", 1, &[])]);
    let line = |step: &str, number: u32| Entry::Line { step: step.into(), at: 0, text: number.to_string() };
    journal.append(&[line("quiet", 0)]).unwrap();
    journal.append(&(0..MAX_LOG_LINES + 50).map(|number| line("loud", number)).collect::<Vec<_>>()).unwrap();

    let loud = store.logs(journal.id(), Some("loud"), 0, u32::MAX).unwrap();
    assert_eq!((loud.len(), loud[0].text.as_str()), (MAX_LOG_LINES as usize, "50"));
    let first = store.logs(journal.id(), None, 0, 2).unwrap();
    assert_eq!([&first[0].step, &first[1].step], ["quiet", "loud"]);
    assert_eq!(store.logs(journal.id(), None, first[1].id, 1).unwrap()[0].text, "51");
}

#[test]
fn a_backup_that_has_ended_hides_no_unfinished_work() {
    let (_folder, store) = new_store();
    store.save_cluster(&cluster("demo")).unwrap();
    let creation = begin(&store, &[]).finish(OperationState::Failed, None).unwrap();
    let input = serde_json::Value::Null;
    let new = NewOperation {
        cluster_id: "demo-id",
        cluster: "demo",
        kind: OperationKind::Backup,
        input: &input,
        steps: vec![],
    };
    let backup = store.begin_operation(store.lock("demo").unwrap(), &new).unwrap();
    assert_eq!(store.latest_operation("demo-id").unwrap().unwrap().kind, OperationKind::Backup);
    assert!(!backup.finish(OperationState::Failed, None).unwrap().resumable);
    let latest = store.latest_operation("demo-id").unwrap().unwrap();
    assert_eq!((latest.id, latest.resumable), (creation.id, true));
}
