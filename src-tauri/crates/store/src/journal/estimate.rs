//! How long steps take, and how long an operation has left.

use std::collections::HashMap;

use rusqlite::Connection;
use slipway_model::{Millis, StepRecord, StepState};

use crate::{columns::select, database::Outcome};

const RECENT_STEPS: u32 = 21;

/// The median time of the latest successful steps of this kind, if there are any.
pub fn usual_time(db: &Connection, kind: &str) -> Outcome<Option<Millis>> {
    let sql = "SELECT max(finished_at - started_at, 0) FROM steps WHERE kind = ? AND state = 'done'
               ORDER BY finished_at DESC LIMIT ?";
    let mut times: Vec<Millis> = select(db, sql, (kind, RECENT_STEPS), |row| row.get(0))?;
    times.sort_unstable();
    Ok(times.get(times.len() / 2).copied())
}

/// The longest chain of unfinished steps. What waits for a failed step will never run, and does not count.
pub fn remaining(steps: &[StepRecord], now: Millis) -> Millis {
    let mut dependants: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, step) in steps.iter().enumerate() {
        for key in &step.after {
            dependants.entry(key).or_default().push(index);
        }
    }
    let mut waits_for: Vec<usize> = steps.iter().map(|step| step.after.len()).collect();
    let mut ready: Vec<usize> = (0..steps.len()).filter(|&index| waits_for[index] == 0).collect();
    let mut starts_in = vec![0; steps.len()];
    let mut longest = 0;
    while let Some(index) = ready.pop() {
        let step = &steps[index];
        let left = match step.state {
            StepState::Done => 0,
            StepState::Pending => step.expected_ms,
            StepState::Running => (step.expected_ms - (now - step.started_at.unwrap_or(now))).max(0),
            StepState::Failed | StepState::Stopped => continue,
        };
        let ends_in = starts_in[index] + left;
        longest = longest.max(ends_in);
        for &next in dependants.get(step.key.as_str()).into_iter().flatten() {
            starts_in[next] = starts_in[next].max(ends_in);
            waits_for[next] -= 1;
            if waits_for[next] == 0 {
                ready.push(next);
            }
        }
    }
    longest
}
