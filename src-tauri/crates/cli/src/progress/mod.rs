//! Shows an operation on standard error as it runs. It reads only the journal, so any process's work can be shown.

mod bars;
mod lines;

use std::{cell::RefCell, time::Duration};

use indicatif::{ProgressBar, ProgressDrawTarget};
use slipway_app::App;
use slipway_model::{OperationDetail, OperationId, OperationState, Result};

use crate::output::note;

const REFRESH: Duration = Duration::from_millis(150);

pub enum Progress {
    Bars(bars::Bars),
    Lines(RefCell<lines::Lines>),
}

impl Progress {
    pub fn new() -> Self {
        // indicatif knows whether this terminal can be drawn on.
        match ProgressDrawTarget::stderr().is_hidden() {
            true => Self::Lines(Default::default()),
            false => Self::Bars(bars::Bars::new()),
        }
    }

    /// Returns the operation as it ended.
    pub async fn follow(&self, app: &App, id: OperationId) -> Result<OperationDetail> {
        loop {
            let detail = app.operation(id).await?;
            match self {
                Self::Bars(bars) => bars.show(&detail),
                Self::Lines(lines) => lines.borrow_mut().show(&detail),
            }
            if detail.operation.state != OperationState::Running {
                return Ok(detail);
            }
            tokio::time::sleep(REFRESH).await;
        }
    }

    pub fn answer_interrupt(&self, message: &str) {
        match self {
            Self::Bars(bars) => bars.answer_interrupt(message),
            Self::Lines(_) => note(message),
        }
    }
}

/// On a terminal, shows a spinner while machines are being waited for.
pub async fn waiting<T>(message: &'static str, work: impl Future<Output = T>) -> T {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(REFRESH);
    let outcome = work.await;
    spinner.finish_and_clear();
    outcome
}
