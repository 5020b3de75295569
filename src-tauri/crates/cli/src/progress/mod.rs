//! Shows an operation on standard error as it runs. It reads only the journal, so any process's work can be shown.

mod bars;
mod lines;

use std::time::Duration;

use console::Term;
use slipway_app::App;
use slipway_model::{OperationDetail, OperationId, OperationState, Result};

use crate::output::note;

const REFRESH: Duration = Duration::from_millis(150);

pub enum Progress {
    Bars(bars::Bars),
    Lines(std::cell::RefCell<lines::Lines>),
}

impl Progress {
    pub fn new() -> Self {
        // indicatif knows whether this terminal can be drawn on.
        match indicatif::ProgressDrawTarget::stderr().is_hidden() {
            true => Self::Lines(Default::default()),
            false => Self::Bars(bars::Bars::new(Term::stderr().size().0.into())),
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

    pub fn say(&self, message: &str) {
        match self {
            Self::Bars(bars) => bars.say(message),
            Self::Lines(_) => note(message),
        }
    }
}
