//! Progress for a terminal: a bar for each lane that fits, and one for the whole.

use std::cell::RefCell;

use console::{Alignment, Term, measure_text_width, pad_str, style};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use slipway_model::{OperationDetail, OperationState, StepRecord, StepState};

use crate::{output::note, text};

const MOST_LANES: usize = 20;
const WIDEST_NAME: usize = 28;

pub struct Bars {
    screen: MultiProgress,
    room: usize,
    /// The lanes' rows, then the whole's. A row shows whichever lane most needs it.
    rows: RefCell<Vec<ProgressBar>>,
}

/// In the order that lanes get a row when there are too few.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Failed,
    Running,
    Stopped,
    Waiting,
    Done,
}

struct Lane<'a> {
    name: &'a str,
    steps: Vec<&'a StepRecord>,
}

impl Bars {
    pub fn new() -> Self {
        let terminal_rows = usize::from(Term::stderr().size().0);
        Self {
            screen: MultiProgress::new(),
            room: terminal_rows.saturating_sub(4).clamp(1, MOST_LANES),
            rows: RefCell::default(),
        }
    }

    pub fn answer_interrupt(&self, message: &str) {
        // The last row fills its line, so the echoed ^C began a new one, which indicatif does not know of.
        let terminal = Term::stderr();
        let _ = terminal.clear_line().and_then(|()| terminal.move_cursor_up(1));
        self.screen.suspend(|| note(message));
    }

    pub fn show(&self, detail: &OperationDetail) {
        let lanes = text::gather(detail.steps.iter().map(|step| (step.lane.as_str(), step)));
        let lanes: Vec<Lane<'_>> = lanes.into_iter().map(|(name, steps)| Lane { name, steps }).collect();
        let mut rows = self.rows.borrow_mut();
        // A later stage may bring more lanes.
        rows.resize_with(lanes.len().min(self.room) + 1, || self.add_row());
        let Some((whole, rows)) = rows.split_last() else { return };
        let width = lanes.iter().map(|lane| measure_text_width(lane.name)).max().unwrap_or(0).clamp(5, WIDEST_NAME);
        let label = |name: &str| pad_str(&text::plain(name), width, Alignment::Left, Some("…")).into_owned();
        let running = detail.operation.state == OperationState::Running;

        for (row, position) in rows.iter().zip(most_pressing(&lanes, rows.len())) {
            let lane = &lanes[position];
            let done = lane.steps.iter().filter(|step| step.state == StepState::Done).count();
            draw(row, label(lane.name), done as u64, lane.steps.len() as u64, lane.message(running));
        }
        let operation = &detail.operation;
        let message = summary(detail, lanes.len() - rows.len());
        let label = style(label("Total")).bold().to_string();
        draw(whole, label, operation.steps_done.into(), operation.steps_total.into(), message);
        if !running {
            rows.iter().chain([whole]).for_each(ProgressBar::abandon);
            // indicatif leaves the cursor on the last row.
            note("\n");
        }
    }

    fn add_row(&self) -> ProgressBar {
        let template = ProgressStyle::with_template("{prefix}  {bar:16.cyan/dim} {percent:>3}%  {wide_msg}");
        let look = template.expect("the template is valid").progress_chars("━╸─");
        self.screen.add(ProgressBar::new(0).with_style(look).with_finish(ProgressFinish::Abandon))
    }
}

impl Lane<'_> {
    fn first(&self, state: StepState) -> Option<&StepRecord> {
        self.steps.iter().find(|step| step.state == state).copied()
    }

    fn standing(&self) -> (Standing, Option<&StepRecord>) {
        let order = [
            (Standing::Failed, StepState::Failed),
            (Standing::Running, StepState::Running),
            (Standing::Stopped, StepState::Stopped),
            (Standing::Waiting, StepState::Pending),
        ];
        let found = order.into_iter().find_map(|(standing, state)| Some((standing, Some(self.first(state)?))));
        found.unwrap_or((Standing::Done, None))
    }

    fn message(&self, operation_is_running: bool) -> String {
        let (standing, Some(step)) = self.standing() else { return style("✓ Done").green().to_string() };
        let title = text::plain(&step.title);
        match standing {
            Standing::Failed => style(format!("✗ Failed: {title}")).red().to_string(),
            Standing::Stopped => style(format!("Stopped: {title}")).yellow().to_string(),
            Standing::Running => {
                let attempt = if step.attempts > 1 { format!(", attempt {}", step.attempts) } else { String::new() };
                format!("{title}  {}", style(text::took(step.started_at, None) + &attempt).dim())
            }
            _ if operation_is_running => style(format!("Next: {title}")).dim().to_string(),
            _ => style(format!("Not started: {title}")).dim().to_string(),
        }
    }
}

/// The positions of the lanes to show, in their own order.
fn most_pressing(lanes: &[Lane<'_>], room: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..lanes.len()).collect();
    positions.sort_by_cached_key(|&position| lanes[position].standing().0);
    positions.truncate(room);
    positions.sort_unstable();
    positions
}

fn summary(detail: &OperationDetail, hidden_lanes: usize) -> String {
    let operation = &detail.operation;
    let mut parts = vec![text::took(Some(operation.started_at), operation.finished_at)];
    match detail.remaining_ms {
        Some(_) if operation.cancel_requested => parts.push("stopping".to_owned()),
        Some(left @ 1000..) => parts.push(format!("~{} left", text::duration(left))),
        _ => {}
    }
    if hidden_lanes > 0 {
        parts.push(format!("{hidden_lanes} not shown"));
    }
    parts.join(", ")
}

fn draw(row: &ProgressBar, label: String, done: u64, total: u64, message: String) {
    row.update(|state| {
        state.set_len(total);
        state.set_pos(done);
    });
    row.set_prefix(label);
    row.set_message(message);
}
