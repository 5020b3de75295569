//! What a step's work can do to its operation: write to the log, and name secrets to keep out of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use slipway_model::{Error, Secret, StepState};
use slipway_store::{Entry, now};

use crate::{
    Step,
    redact::{KeyBlock, Redactor},
};

/// Shared by an operation's steps. Entries wait here, so that no step waits for the disk.
#[derive(Default)]
pub(crate) struct Outbox {
    entries: Mutex<Vec<Entry>>,
    redactor: Redactor,
    /// The next stage, with the key of the step that planned it.
    sequel: Mutex<Option<(Arc<str>, Vec<Step>)>>,
}

#[derive(Clone)]
pub struct StepContext {
    step: Arc<str>,
    outbox: Arc<Outbox>,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    key_block: KeyBlock,
    waiting_for: Option<String>,
    last_failure: Option<Error>,
}

/// A step may panic at any point, and what these locks guard is sound at every point.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Outbox {
    pub fn take(&self) -> Vec<Entry> {
        std::mem::take(&mut lock(&self.entries))
    }

    pub fn take_sequel(&self) -> Option<(Arc<str>, Vec<Step>)> {
        lock(&self.sequel).take()
    }
}

impl StepContext {
    /// These steps run once all of this stage have succeeded, and wait only for each other. One step of a stage may call it.
    pub fn continue_with(&self, steps: Vec<Step>) {
        *lock(&self.outbox.sequel) = Some((self.step.clone(), steps));
    }

    /// The text may have several lines.
    pub fn log(&self, text: &str) {
        let mut progress = lock(&self.progress);
        let lines = self.outbox.redactor.lines(text, &mut progress.key_block);
        let at = now();
        lock(&self.outbox.entries).extend(lines.into_iter().map(|text| Entry::Line {
            step: self.step.clone(),
            at,
            text,
        }));
    }

    /// Hides the secret from every later log line and error of the whole operation.
    pub fn redact(&self, secret: &Secret) {
        self.outbox.redactor.add(secret);
    }

    /// Completes "Waiting for …". It is logged when it changes, and becomes the cause if the deadline passes.
    pub fn waiting_for(&self, what: &str) {
        let what = what.trim_end_matches('.');
        let before = lock(&self.progress).waiting_for.replace(what.to_owned());
        if before.as_deref() != Some(what) {
            self.log(&format!("Waiting for {what}."));
        }
    }

    pub(crate) fn new(step: Arc<str>, outbox: Arc<Outbox>) -> Self {
        Self { step, outbox, progress: Arc::default() }
    }

    pub(crate) fn begin_attempt(&self) {
        lock(&self.outbox.entries).push(Entry::Attempt { step: self.step.clone(), at: now() });
    }

    pub(crate) fn attempt_failed(&self, error: &Error) {
        *lock(&self.progress) = Progress { last_failure: Some(error.clone()), ..Progress::default() };
    }

    /// What the current attempt waits for, and why the one before it failed.
    pub(crate) fn hindrances(&self) -> (Option<String>, Option<Error>) {
        let progress = lock(&self.progress);
        (progress.waiting_for.clone(), progress.last_failure.clone())
    }

    pub(crate) fn redacted(&self, error: Error) -> Error {
        self.outbox.redactor.error(error)
    }

    pub(crate) fn end(&self, state: StepState, error: Option<Error>) {
        lock(&self.outbox.entries).push(Entry::End { step: self.step.clone(), at: now(), state, error });
    }
}
