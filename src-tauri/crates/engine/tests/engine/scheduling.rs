//! Order, limits, failures and retries.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use slipway_engine::Step;
use slipway_model::{Error, ErrorCode, OperationState, StepState::*};
use tokio::sync::Barrier;

use crate::{Site, key, start, states, succeeds};

#[tokio::test]
async fn a_bad_graph_is_refused_before_anything_is_journalled() {
    let site = Site::new();
    let graphs = [
        (vec![succeeds("a"), succeeds("a")], "Two steps"),
        (vec![succeeds("a").after(key("absent"))], "lane/absent"),
        (vec![succeeds("a").after(key("a"))], "cycle"),
        (vec![succeeds("free"), succeeds("a").after(key("b")), succeeds("b").after(key("a"))], "cycle"),
    ];
    for (steps, cause) in graphs {
        let error = start(&site.store, steps, 1).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
    assert_eq!(site.store.operations(None, 1).unwrap(), []);
}

#[tokio::test]
async fn an_empty_job_succeeds() {
    assert_eq!(Site::new().run(vec![]).await.operation.state, OperationState::Succeeded);
}

#[tokio::test]
async fn steps_wait_for_what_they_name() {
    let site = Site::new();
    let says = |kind: &'static str| {
        Step::new("lane", kind, kind, move |context| async move {
            tokio::task::yield_now().await;
            context.log(kind);
            Ok(())
        })
    };
    let last = says("last").after(key("first")).after(key("middle")).after(key("middle"));
    let detail = site.run(vec![last, says("middle").after(key("first")), says("first")]).await;
    assert_eq!(site.log(detail.operation.id), ["first", "middle", "last"]);
    assert_eq!((detail.operation.state, detail.operation.steps_done), (OperationState::Succeeded, 3));
}

/// Twelve steps that can end only in batches of `batch`, and the most that were ever running.
fn crowd(batch: usize) -> (Vec<Step>, Arc<AtomicUsize>) {
    let shared = Arc::new((AtomicUsize::new(0), Barrier::new(batch)));
    let most = Arc::new(AtomicUsize::new(0));
    let step = |lane: usize| {
        let (shared, most) = (shared.clone(), most.clone());
        let work = move |_| {
            let (shared, most) = (shared.clone(), most.clone());
            async move {
                most.fetch_max(shared.0.fetch_add(1, SeqCst) + 1, SeqCst);
                shared.1.wait().await;
                tokio::task::yield_now().await;
                shared.0.fetch_sub(1, SeqCst);
                Ok(())
            }
        };
        Step::new(&lane.to_string(), &format!("of-{batch}"), "Work", work).deadline(Duration::from_secs(60))
    };
    ((0..12).map(step).collect(), most)
}

#[tokio::test]
async fn the_global_limit_is_reached_and_not_passed() {
    let (site, (steps, most)) = (Site::new(), crowd(4));
    let detail = site.finish(start(&site.store, steps, 4).unwrap()).await;
    assert_eq!((detail.operation.state, most.load(SeqCst)), (OperationState::Succeeded, 4));
}

#[tokio::test]
async fn a_group_limit_holds_back_only_its_group() {
    let ((limited, most_limited), (free, most_free)) = (crowd(2), crowd(12));
    let steps = limited.into_iter().map(|step| step.limit("join", 2)).chain(free);
    let detail = Site::new().run(steps.collect()).await;
    assert_eq!(detail.operation.state, OperationState::Succeeded);
    assert_eq!([most_limited.load(SeqCst), most_free.load(SeqCst)], [2, 12]);
}

#[tokio::test(flavor = "multi_thread")]
async fn five_thousand_lanes_run_to_their_end() {
    let mut steps = Vec::new();
    for lane in (0..5000).map(|lane| lane.to_string()) {
        for number in 0..12 {
            let before = (number > 0).then(|| Step::key_of(&lane, &(number - 1).to_string()));
            let step = Step::new(&lane, &number.to_string(), "Work", |_| async { Ok(()) }).after(before);
            steps.push(if number == 6 { step.limit("join", 8) } else { step });
        }
    }
    let everything: Vec<String> = steps.iter().map(|step| step.key().to_owned()).collect();
    steps.push(succeeds("last").after(everything));
    let operation = Site::new().run(steps).await.operation;
    assert_eq!((operation.state, operation.steps_done), (OperationState::Succeeded, 60_001));
}

#[tokio::test]
async fn a_failure_stops_only_its_dependants_and_all_are_reported() {
    let fails = |lane: &str| Step::new(lane, "fails", "Fail", |_| async { Err(Error::new(ErrorCode::Command, "No.")) });
    let steps = vec![
        fails("lane").limit("one", 1),
        succeeds("dependant").after(key("fails")),
        fails("other").limit("one", 1),
        succeeds("apart").limit("one", 1),
    ];
    let detail = Site::new().run(steps).await;
    assert_eq!(
        (detail.operation.state, states(&detail)),
        (OperationState::Failed, vec![Failed, Pending, Failed, Done])
    );
    assert_eq!(detail.steps[0].attempts, 1, "only transient errors are retried");
    let error = detail.operation.error.unwrap();
    assert_eq!(error.parts().iter().map(Error::to_string).collect::<Vec<_>>(), ["lane: No.", "other: No."]);
}

#[tokio::test]
async fn a_panic_fails_its_step() {
    let early = Step::new("lane", "early", "Early", |_| -> std::future::Ready<_> { panic!("before the future") });
    let late = Step::new("lane", "late", "Late", |_| async { panic!("{} the future", "inside") });
    let detail = Site::new().run(vec![early, late, succeeds("apart")]).await;
    assert_eq!(states(&detail), [Failed, Failed, Done]);
    let said = detail.operation.error.unwrap().to_string();
    assert!(said.contains("before the future") && said.contains("inside the future"), "{said}");
}

#[tokio::test]
async fn transient_errors_are_tried_eight_times() {
    let fails = |kind: &str, times: usize| {
        let tried = AtomicUsize::new(0);
        Step::new("lane", kind, kind, move |_| {
            let lost = Error::new(ErrorCode::Unreachable, "The connection was lost.").transient();
            std::future::ready(if tried.fetch_add(1, SeqCst) < times { Err(lost) } else { Ok(()) })
        })
    };
    let site = Site::new();
    let detail = site.run(vec![fails("recovers", 7), fails("never", 8)]).await;
    assert_eq!(
        detail.steps.iter().map(|step| (step.state, step.attempts)).collect::<Vec<_>>(),
        [(Done, 8), (Failed, 8)]
    );
    let log = site.log(detail.operation.id);
    assert_eq!(log.iter().filter(|line| line.starts_with("The connection was lost. Trying again in")).count(), 14);
}
