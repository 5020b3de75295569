//! Runs one step to its end: retries, the deadline, cancellation and panics.

use std::{any::Any, panic::AssertUnwindSafe, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use futures::FutureExt;
use slipway_model::{Error, ErrorCode, Result, StepState};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::{Step, StepContext};

const ATTEMPTS: usize = 8;
/// The jitter, which keeps a thousand lanes from coming back at once, up to doubles a pause: none passes ten seconds.
const BACK_OFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(5))
    .with_max_times(ATTEMPTS - 1)
    .with_jitter();
const CLEANUP_TIME: Duration = Duration::from_secs(10);

pub enum Ending {
    Done,
    Failed(Error),
    Stopped,
}

pub async fn run(step: Step, context: StepContext, stop: CancellationToken) -> Ending {
    // The journal lags by a beat, and may be what failed. The program's log has the truth after a crash.
    tracing::info!(step = step.key(), "step began");
    let ended = tokio::select! {
        // Work that has just finished counts as finished.
        biased;
        ended = timeout(step.deadline, with_retries(&step, &context)) => Some(ended),
        () = stop.cancelled() => None,
    };
    let failed = |error| Ending::Failed(in_lane(context.redacted(error), &step.lane));
    let ending = match ended {
        Some(Ok(Ok(()))) => Ending::Done,
        Some(Ok(Err(error))) => failed(error),
        Some(Err(_)) => {
            clean_up(&step, &context).await;
            failed(timed_out(&step, &context))
        }
        None => {
            clean_up(&step, &context).await;
            Ending::Stopped
        }
    };
    match &ending {
        Ending::Done => {
            tracing::info!(step = step.key(), "step done");
            context.end(StepState::Done, None);
        }
        Ending::Stopped => context.end(StepState::Stopped, None),
        Ending::Failed(error) => {
            tracing::warn!(step = step.key(), %error, "step failed");
            context.end(StepState::Failed, Some(error.clone()));
        }
    }
    ending
}

async fn with_retries(step: &Step, context: &StepContext) -> Result<()> {
    let attempt = || async {
        context.begin_attempt();
        let work = AssertUnwindSafe(async { (step.work)(context.clone()).await });
        work.catch_unwind().await.unwrap_or_else(|panic| Err(panicked(&*panic)))
    };
    let announce = |error: &Error, pause: Duration| {
        context.attempt_failed(error);
        context.log(&format!("{} Trying again in {:.1} s.", error.cause, pause.as_secs_f32()));
    };
    attempt.retry(BACK_OFF).when(|error| error.transient).notify(announce).await
}

async fn clean_up(step: &Step, context: &StepContext) {
    let Some(cleanup) = &step.on_stop else { return };
    if !matches!(timeout(CLEANUP_TIME, AssertUnwindSafe(async { cleanup().await }).catch_unwind()).await, Ok(Ok(()))) {
        context.log("The step was stopped, but what it had started may still be running.");
    }
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::internal(format!("The step panicked: {}.", message.unwrap_or("no message")))
        .remedy("This is a fault in Slipway. Resume to try again, and please report it.")
}

fn timed_out(step: &Step, context: &StepContext) -> Error {
    let time = match step.deadline.as_secs() {
        seconds if seconds >= 120 && seconds % 60 == 0 => format!("{} minutes", seconds / 60),
        _ => format!("{} s", step.deadline.as_secs_f32()),
    };
    let late = format!("\"{}\" did not finish within {time}.", step.title);
    let (cause, remedy) = match context.hindrances() {
        (Some(what), _) => (format!("{late} It was waiting for {what}."), None),
        (None, Some(failure)) => (format!("{late} {}", failure.cause), failure.remedy),
        (None, None) => (late, None),
    };
    Error::new(ErrorCode::Timeout, cause).remedy(remedy.unwrap_or_else(|| "Read the step's log, then resume.".into()))
}

/// Every problem names where it happened.
fn in_lane(mut error: Error, lane: &str) -> Error {
    let parts = if error.problems.is_empty() { std::slice::from_mut(&mut error) } else { &mut error.problems };
    for part in parts {
        part.subject.get_or_insert_with(|| lane.to_owned());
    }
    error
}
