//! Progress for logs and pipes: a line whenever a step starts, is tried again, or ends.

use slipway_model::{OperationDetail, StepState};

use crate::{output::note, text};

#[derive(Default)]
pub struct Lines {
    /// The state and attempts of each step, as last shown.
    shown: Vec<(StepState, u32)>,
}

impl Lines {
    pub fn show(&mut self, detail: &OperationDetail) {
        self.shown.resize(detail.steps.len(), (StepState::Pending, 0));
        let mut news = Vec::new();
        for (step, shown) in detail.steps.iter().zip(&mut self.shown) {
            if std::mem::replace(shown, (step.state, step.attempts)) == (step.state, step.attempts) {
                continue;
            }
            let took = text::took(step.started_at, step.finished_at);
            let (at, what) = match step.state {
                StepState::Pending => continue,
                StepState::Running if step.attempts > 1 => (Some(text::now()), format!("attempt {}", step.attempts)),
                StepState::Running => (step.started_at, "started".to_owned()),
                StepState::Done => (step.finished_at, format!("done in {took}")),
                StepState::Failed => (step.finished_at, format!("failed after {took}")),
                StepState::Stopped => (step.finished_at, format!("stopped after {took}")),
            };
            news.push((at.unwrap_or_default(), step.state == StepState::Running, step, what));
        }
        // Within one millisecond, an end comes before the start that it allowed.
        news.sort_by_key(|&(at, is_start, ..)| (at, is_start));
        for (at, _, step, what) in news {
            let seconds = (at - detail.operation.started_at).max(0) / 1000;
            note(&text::plain(&format!(
                "[{:2}:{:02}] {}  {}: {what}",
                seconds / 60,
                seconds % 60,
                step.lane,
                step.title
            )));
        }
    }
}
