//! The pen of one running operation. Only the engine holds one.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rusqlite::Connection;
use slipway_model::{Error, Millis, Operation, OperationId, OperationKind, OperationState, Result, StepState};

use super::estimate;
use crate::{
    ClusterLock, Store,
    columns::{Json, Word, exists},
    database::Outcome,
    locks::FileLock,
    now,
};

/// A step's log keeps this many of its last lines.
pub const MAX_LOG_LINES: u32 = 2000;

pub struct NewOperation<'a> {
    pub cluster_id: &'a str,
    pub cluster: &'a str,
    pub kind: OperationKind,
    pub input: &'a serde_json::Value,
    pub steps: Vec<NewStep<'a>>,
}

pub struct NewStep<'a> {
    pub key: &'a str,
    pub lane: &'a str,
    pub kind: &'a str,
    pub title: &'a str,
    pub after: &'a [String],
    /// Used until the journal has timings of this kind.
    pub estimate_ms: Millis,
}

/// Something that happened to the step with this key.
#[derive(Debug)]
pub enum Entry {
    Attempt { step: Arc<str>, at: Millis },
    Line { step: Arc<str>, at: Millis, text: String },
    End { step: Arc<str>, at: Millis, state: StepState, error: Option<Error> },
}

/// Holds the cluster's lock. Dropped unfinished, it leaves the operation interrupted.
pub struct Journal {
    store: Store,
    id: OperationId,
    // Fields drop in this order, so whoever gets the cluster next finds this operation dead.
    _alive: FileLock,
    _cluster: ClusterLock,
}

impl Store {
    pub fn begin_operation(&self, lock: ClusterLock, new: &NewOperation<'_>) -> Result<Journal> {
        let (id, alive) = self.write(|db| {
            db.execute(
                "INSERT INTO operations (cluster_id, cluster, kind, state, started_at, steps_total, input)
                 VALUES (?, ?, ?, 'running', ?, ?, ?)",
                (new.cluster_id, new.cluster, Word(new.kind), now(), new.steps.len() as i64, Json(new.input)),
            )?;
            let id = db.last_insert_rowid();
            insert_steps(db, id, 0, &new.steps)?;
            // Before the commit, so that nobody sees the operation without its lock.
            Ok((id, self.hold_operation(id)?))
        })?;
        Ok(Journal { store: self.clone(), id, _alive: alive, _cluster: lock })
    }
}

impl Journal {
    pub fn id(&self) -> OperationId {
        self.id
    }

    pub fn is_cancel_requested(&self) -> Result<bool> {
        self.store.read(|db| exists(db, "SELECT 1 FROM operations WHERE id = ? AND cancel_requested", [self.id]))
    }

    /// Adds steps after those that the operation has.
    pub fn extend(&self, steps: &[NewStep<'_>]) -> Result<()> {
        self.store.write(|db| {
            let sql = "UPDATE operations SET steps_total = steps_total + ?1 WHERE id = ?2 RETURNING steps_total - ?1";
            let first = db.query_row(sql, (steps.len() as i64, self.id), |row| row.get(0))?;
            insert_steps(db, self.id, first, steps)
        })
    }

    /// One transaction for the lot.
    pub fn append(&self, entries: &[Entry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        self.store.write(|db| append(db, self.id, entries))
    }

    /// Journals the end, then frees the cluster's lock.
    pub fn finish(self, state: OperationState, error: Option<&Error>) -> Result<Operation> {
        let operation = self.store.write(|db| {
            end(db, self.id, state, error, now())?;
            super::operation(db, self.id)
        })?;
        self.store.remove_operation_lock(self.id);
        Ok(operation)
    }
}

fn insert_steps(db: &Connection, id: OperationId, first: i64, steps: &[NewStep<'_>]) -> Outcome<()> {
    let mut usual_times = HashMap::new();
    for kind in steps.iter().map(|step| step.kind).collect::<HashSet<_>>() {
        usual_times.insert(kind, estimate::usual_time(db, kind)?);
    }
    let mut insert = db.prepare(
        "INSERT INTO steps (operation, position, key, lane, kind, title, after, expected_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for (position, step) in (first..).zip(steps) {
        let expected = usual_times[step.kind].unwrap_or(step.estimate_ms);
        insert.execute((id, position, step.key, step.lane, step.kind, step.title, Json(step.after), expected))?;
    }
    Ok(())
}

fn append(db: &Connection, id: OperationId, entries: &[Entry]) -> Outcome<()> {
    let mut attempt = db.prepare_cached(
        "UPDATE steps SET state = 'running', attempts = attempts + 1, started_at = coalesce(started_at, ?3)
         WHERE operation = ?1 AND key = ?2",
    )?;
    let mut line = db.prepare_cached("INSERT INTO logs (operation, step, at, text) VALUES (?, ?, ?, ?)")?;
    let mut end = db.prepare_cached(
        "UPDATE steps SET finished_at = ?3, state = ?4, error = ?5 WHERE operation = ?1 AND key = ?2",
    )?;
    let mut logged = HashSet::new();
    let mut done = 0;
    for entry in entries {
        match entry {
            Entry::Attempt { step, at } => attempt.execute((id, &**step, at))?,
            Entry::Line { step, at, text } => {
                logged.insert(&**step);
                line.execute((id, &**step, at, text))?
            }
            Entry::End { step, at, state, error } => {
                done += i64::from(*state == StepState::Done);
                end.execute((id, &**step, at, Word(state), error.as_ref().map(Json)))?
            }
        };
    }
    let mut trim = db.prepare_cached(
        "DELETE FROM logs WHERE operation = ?1 AND step = ?2
         AND id <= (SELECT id FROM logs WHERE operation = ?1 AND step = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)",
    )?;
    for step in logged {
        trim.execute((id, step, MAX_LOG_LINES))?;
    }
    if done > 0 {
        db.execute("UPDATE operations SET steps_done = steps_done + ? WHERE id = ?", (done, id))?;
    }
    Ok(())
}

/// Does nothing to an operation that has ended: it may have done so since it was seen running.
pub fn end(db: &Connection, id: OperationId, state: OperationState, error: Option<&Error>, at: Millis) -> Outcome<()> {
    db.execute(
        "UPDATE operations SET state = ?, error = ?, finished_at = ? WHERE id = ? AND state = 'running'",
        (Word(state), error.map(Json), at, id),
    )?;
    db.execute(
        "UPDATE steps SET state = 'stopped', finished_at = ? WHERE operation = ? AND state = 'running'",
        (at, id),
    )?;
    Ok(())
}
