//! A step as a backend declares it.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use slipway_model::Result;

use crate::StepContext;

type Work = Box<dyn Fn(StepContext) -> BoxFuture<'static, Result<()>> + Send + Sync>;
type Cleanup = Box<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// It observes, makes the difference and verifies, so that it is safe to run again.
pub struct Step {
    pub(crate) key: Arc<str>,
    pub(crate) lane: String,
    pub(crate) kind: String,
    pub(crate) title: String,
    pub(crate) after: Vec<String>,
    pub(crate) deadline: Duration,
    pub(crate) expected: Duration,
    pub(crate) limit: Option<(&'static str, usize)>,
    pub(crate) work: Work,
    pub(crate) on_stop: Option<Cleanup>,
}

impl Step {
    /// `work` is called again for each attempt.
    pub fn new<F, Fut>(lane: &str, kind: &str, title: impl Into<String>, work: F) -> Self
    where
        F: Fn(StepContext) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<()>> + Send + 'static,
    {
        Self {
            key: Self::key_of(lane, kind).into(),
            lane: lane.to_owned(),
            kind: kind.to_owned(),
            title: title.into(),
            after: Vec::new(),
            deadline: Duration::from_secs(10 * 60),
            expected: Duration::from_secs(2),
            limit: None,
            work: Box::new(move |context| work(context).boxed()),
            on_stop: None,
        }
    }

    pub fn key_of(lane: &str, kind: &str) -> String {
        format!("{lane}/{kind}")
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// Adds to the steps that it waits for. Each must be in the same job.
    pub fn after(mut self, keys: impl IntoIterator<Item = String>) -> Self {
        self.after.extend(keys);
        self
    }

    /// Counts from the step's start, over all its attempts. The default is ten minutes.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// Used for the time left until the journal has timings of this kind.
    pub fn expect(mut self, expected: Duration) -> Self {
        self.expected = expected;
        self
    }

    /// It starts only while fewer than `at_once` steps of this group are running.
    pub fn limit(mut self, group: &'static str, at_once: usize) -> Self {
        self.limit = Some((group, at_once.max(1)));
        self
    }

    /// Runs, for ten seconds at the most, after a cancellation or the deadline has dropped the work.
    pub fn on_stop<F, Fut>(mut self, cleanup: F) -> Self
    where
        F: Fn() -> Fut + Send + Sync + 'static,
        Fut: Future<Output = ()> + Send + 'static,
    {
        self.on_stop = Some(Box::new(move || cleanup().boxed()));
        self
    }
}
