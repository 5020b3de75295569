use slipway_model::{Error, OperationState, StepState::*};

use super::*;

fn plans(kind: &str, next: fn() -> Vec<Step>) -> Step {
    Step::new("lane", kind, kind, move |step| async move {
        step.continue_with(next());
        Ok(())
    })
}

#[tokio::test]
async fn later_stages_may_use_the_same_keys_and_are_journalled() {
    let second = || vec![succeeds("a"), plans("plan", || vec![succeeds("a")]).after(key("a"))];
    let detail = Site::new().run(vec![succeeds("a"), plans("plan", second)]).await;
    let steps: Vec<_> = detail.steps.iter().map(|step| (&*step.key, step.after.join(" "))).collect();
    let expected = [
        ("lane/a", ""),
        ("lane/plan", ""),
        ("lane/a@2", "lane/plan"),
        ("lane/plan@2", "lane/a@2"),
        ("lane/a@3", "lane/plan@2"),
    ];
    assert_eq!(steps, expected.map(|(key, after)| (key, after.to_owned())));
    let operation = detail.operation;
    assert_eq!((operation.state, operation.steps_done, operation.steps_total), (OperationState::Succeeded, 5, 5));
}

#[tokio::test]
async fn a_failure_keeps_the_next_stage_from_starting() {
    let fails = Step::new("lane", "fails", "fails", |_| async { Err(Error::internal("No.")) });
    let detail = Site::new().run(vec![fails, plans("plan", || vec![succeeds("a")])]).await;
    assert_eq!((detail.operation.state, states(&detail)), (OperationState::Failed, vec![Failed, Done]));
}

#[tokio::test]
async fn a_stage_that_is_no_graph_fails_the_operation() {
    let detail = Site::new().run(vec![plans("plan", || vec![succeeds("a").after(key("missing"))])]).await;
    assert_eq!((detail.operation.state, states(&detail)), (OperationState::Failed, vec![Done]));
}
