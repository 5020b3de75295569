//! One site's lines of a cluster's ledger.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use slipway_model::{Millis, Result};

use crate::Found;

/// A part, written down before it is asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Whose part it is; empty for the site's own.
    pub machine: String,
    pub key: String,
    pub kind: String,
    pub name: String,
    pub token: String,
    /// When it was last asked for.
    pub asked_at: Millis,
    /// As it was last seen.
    pub found: Option<Found>,
    /// Those with which it was last completed.
    pub settings: Option<String>,
}

impl Line {
    /// By id once that is known, since users rename things.
    pub fn is(&self, found: &Found) -> bool {
        self.kind == found.kind
            && (self.name == found.name || self.found.as_ref().is_some_and(|own| own.id == found.id))
    }
}

/// Stores the line, or with `false` removes it, before it returns.
type Persist = Box<dyn Fn(&Line, bool) -> Result<()> + Send + Sync>;
type Lines = BTreeMap<String, BTreeMap<String, Line>>;

pub struct Ledger {
    by_machine: Mutex<Lines>,
    persist: Persist,
}

impl Ledger {
    pub fn new(lines: Vec<Line>, persist: Persist) -> Self {
        let mut by_machine = Lines::new();
        for line in lines {
            by_machine.entry(line.machine.clone()).or_default().insert(line.key.clone(), line);
        }
        Self { by_machine: Mutex::new(by_machine), persist }
    }

    pub fn line(&self, machine: &str, key: &str) -> Option<Line> {
        self.locked().get(machine)?.get(key).cloned()
    }

    pub fn lines_of(&self, machine: &str) -> Vec<Line> {
        self.locked().get(machine).into_iter().flat_map(BTreeMap::values).cloned().collect()
    }

    pub fn lines(&self) -> Vec<Line> {
        self.locked().values().flat_map(BTreeMap::values).cloned().collect()
    }

    /// A machine's parts, or with an empty name the site's, by key.
    pub fn made(&self, machine: &str) -> BTreeMap<String, Found> {
        self.lines_of(machine).into_iter().filter_map(|line| Some((line.key, line.found?))).collect()
    }

    pub fn write(&self, line: &Line) -> Result<()> {
        (self.persist)(line, true)?;
        self.locked().entry(line.machine.clone()).or_default().insert(line.key.clone(), line.clone());
        Ok(())
    }

    pub fn strike(&self, line: &Line) -> Result<()> {
        (self.persist)(line, false)?;
        self.locked().get_mut(&line.machine).map(|lines| lines.remove(&line.key));
        Ok(())
    }

    fn locked(&self) -> MutexGuard<'_, Lines> {
        self.by_machine.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
