//! The engine, with real stores.

mod redaction;
mod scheduling;
mod scrubbing;
mod stages;
mod stopping;

use std::time::Duration;

use slipway_engine::{Job, Running, Step};
use slipway_model::{OperationDetail, OperationId, OperationKind, Result, StepState};
use slipway_store::Store;
use tempfile::TempDir;

struct Site {
    _folder: TempDir,
    store: Store,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: Store::open(folder.path()).unwrap(), _folder: folder }
    }

    fn start(&self, steps: Vec<Step>) -> Running {
        start(&self.store, steps, 64).unwrap()
    }

    async fn finish(&self, running: Running) -> OperationDetail {
        let ended = running.finished().await.unwrap();
        let detail = self.store.operation(ended.id).unwrap();
        assert_eq!(detail.operation, ended);
        detail
    }

    async fn run(&self, steps: Vec<Step>) -> OperationDetail {
        self.finish(self.start(steps)).await
    }

    fn log(&self, id: OperationId) -> Vec<String> {
        self.store.logs(id, None, 0, u32::MAX).unwrap().into_iter().map(|line| line.text).collect()
    }
}

fn job(steps: Vec<Step>, concurrency: usize) -> Job {
    let (cluster_id, cluster, input) = ("demo-id".into(), "demo".into(), serde_json::Value::Null);
    Job { cluster_id, cluster, kind: OperationKind::Create, input, steps, concurrency, companion: None }
}

fn start(store: &Store, steps: Vec<Step>, concurrency: usize) -> Result<Running> {
    slipway_engine::start(store, store.lock("demo")?, job(steps, concurrency))
}

fn succeeds(kind: &str) -> Step {
    Step::new("lane", kind, kind, |_| async { Ok(()) })
}

fn hangs(kind: &str) -> Step {
    Step::new("lane", kind, kind, |_| std::future::pending())
}

fn key(kind: &str) -> [String; 1] {
    [Step::key_of("lane", kind)]
}

fn states(detail: &OperationDetail) -> Vec<StepState> {
    detail.steps.iter().map(|step| step.state).collect()
}

/// The limit only keeps a broken engine from hanging the tests.
async fn until(mut holds: impl FnMut() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.expect("it never came true");
}
