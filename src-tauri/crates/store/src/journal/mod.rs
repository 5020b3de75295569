//! The journal: operations, their steps and their logs. This file reads it; `writer` writes it.

mod estimate;
mod writer;

use rusqlite::{Connection, Row};
use slipway_model::{
    Error, ErrorCode, LogLine, Operation, OperationDetail, OperationId, OperationState, Result, StepRecord,
};
pub use writer::{Entry, Journal, MAX_LOG_LINES, NewOperation, NewStep};

use crate::{
    Store,
    columns::{Columns, select},
    database::Outcome,
    now,
};

const OPERATIONS: &str = "
    SELECT id, cluster_id, cluster, kind, state, started_at, finished_at, steps_done, steps_total, cancel_requested, error,
        state IN ('failed', 'cancelled', 'interrupted')
            AND cluster_id IN (SELECT id FROM clusters)
            AND id = (SELECT max(id) FROM operations WHERE cluster_id = this.cluster_id AND kind NOT IN ('backup', 'drain', 'repair', 'installation', 'refresh', 'unlock'))
            AS resumable
    FROM operations AS this";

impl Store {
    /// Newest first.
    pub fn operations(&self, cluster_id: Option<&str>, limit: u32) -> Result<Vec<Operation>> {
        self.mark_interrupted()?;
        let filter = if cluster_id.is_some() { "WHERE cluster_id = ?1" } else { "" };
        let sql = format!("{OPERATIONS} {filter} ORDER BY id DESC LIMIT ?2");
        self.read(|db| select(db, &sql, (cluster_id, limit), operation_from))
    }

    /// The one that says what state the cluster is in: an errand that has ended leaves it as it was.
    pub fn latest_operation(&self, cluster_id: &str) -> Result<Option<Operation>> {
        self.mark_interrupted()?;
        let sql = format!(
            "{OPERATIONS} WHERE cluster_id = ? AND (kind NOT IN ('backup', 'drain', 'repair', 'installation', 'refresh', 'unlock') OR state = 'running')
             ORDER BY id DESC LIMIT 1"
        );
        self.read(|db| Ok(select(db, &sql, [cluster_id], operation_from)?.pop()))
    }

    pub fn operation(&self, id: OperationId) -> Result<OperationDetail> {
        self.mark_interrupted()?;
        let (operation, steps) = self.read(|db| {
            let steps = select(db, "SELECT * FROM steps WHERE operation = ? ORDER BY position", [id], step_from)?;
            Ok((operation(db, id)?, steps))
        })?;
        let remaining_ms = (operation.state == OperationState::Running).then(|| estimate::remaining(&steps, now()));
        Ok(OperationDetail { operation, steps, remaining_ms })
    }

    /// What was approved.
    pub fn operation_input(&self, id: OperationId) -> Result<serde_json::Value> {
        self.read(|db| select(db, "SELECT input FROM operations WHERE id = ?", [id], |row| row.json("input")))?
            .pop()
            .ok_or_else(|| unknown(id))
    }

    /// The lines whose id is above `after`, oldest first.
    pub fn logs(&self, id: OperationId, step: Option<&str>, after: i64, limit: u32) -> Result<Vec<LogLine>> {
        let filter = if step.is_some() { "AND step = ?2" } else { "" };
        let sql = format!("SELECT * FROM logs WHERE operation = ?1 {filter} AND id > ?3 ORDER BY id LIMIT ?4");
        self.read(|db| {
            select(db, &sql, (id, step, after, limit), |row| {
                Ok(LogLine { id: row.get("id")?, step: row.get("step")?, at: row.get("at")?, text: row.get("text")? })
            })
        })
    }

    /// Whichever process runs the operation sees this and stops it. One that has ended is left as it is.
    pub fn request_cancel(&self, id: OperationId) -> Result<()> {
        self.execute("UPDATE operations SET cancel_requested = 1 WHERE id = ? AND state = 'running'", [id]).map(drop)
    }

    /// Ends, at its last sign of life, each operation that the journal calls running but no process holds.
    pub(crate) fn mark_interrupted(&self) -> Result<()> {
        let running =
            self.read(|db| select(db, "SELECT id FROM operations WHERE state = 'running'", [], |row| row.get(0)))?;
        for id in running {
            if self.is_operation_held(id)? {
                continue;
            }
            self.write(|db| {
                let last_sign = db.query_row(
                    "SELECT max(at) FROM (
                         SELECT started_at AS at FROM operations WHERE id = ?1
                         UNION ALL SELECT coalesce(finished_at, started_at) FROM steps WHERE operation = ?1
                         UNION ALL SELECT at FROM logs WHERE operation = ?1)",
                    [id],
                    |row| row.get(0),
                )?;
                writer::end(db, id, OperationState::Interrupted, None, last_sign)
            })?;
            self.remove_operation_lock(id);
        }
        Ok(())
    }
}

fn unknown(id: OperationId) -> Error {
    Error::new(ErrorCode::NotFound, format!("There is no operation {id}.")).remedy("`slipway activity` lists them.")
}

fn operation(db: &Connection, id: OperationId) -> Outcome<Operation> {
    Ok(select(db, &format!("{OPERATIONS} WHERE id = ?"), [id], operation_from)?.pop().ok_or_else(|| unknown(id))?)
}

fn operation_from(row: &Row<'_>) -> rusqlite::Result<Operation> {
    Ok(Operation {
        id: row.get("id")?,
        cluster_id: row.get("cluster_id")?,
        cluster: row.get("cluster")?,
        kind: row.word("kind")?,
        state: row.word("state")?,
        started_at: row.get("started_at")?,
        finished_at: row.get("finished_at")?,
        steps_done: row.get("steps_done")?,
        steps_total: row.get("steps_total")?,
        cancel_requested: row.get("cancel_requested")?,
        resumable: row.get("resumable")?,
        error: row.optional_json("error")?,
    })
}

fn step_from(row: &Row<'_>) -> rusqlite::Result<StepRecord> {
    Ok(StepRecord {
        key: row.get("key")?,
        lane: row.get("lane")?,
        title: row.get("title")?,
        after: row.json("after")?,
        state: row.word("state")?,
        attempts: row.get("attempts")?,
        expected_ms: row.get("expected_ms")?,
        started_at: row.get("started_at")?,
        finished_at: row.get("finished_at")?,
        error: row.optional_json("error")?,
    })
}
