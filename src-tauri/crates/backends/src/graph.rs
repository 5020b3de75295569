//! Builds a plan and its steps together, so that no step runs that the plan did not show.

use std::collections::{HashMap, HashSet};

use slipway_engine::Step;
use slipway_model::{Action, Change};

use crate::Planned;

#[derive(Default)]
pub struct Graph {
    pub steps: Vec<Step>,
    pub changes: Vec<Change>,
    /// For each step left out, the steps that whoever waits for it must wait for instead.
    left_out: HashMap<String, Vec<String>>,
}

/// What a step does, for the plan. With nothing to do, the step is left out.
pub type Effects = Vec<(Action, String)>;

pub fn when(needed: bool, action: Action, summary: impl Into<String>) -> Effects {
    if needed { vec![(action, summary.into())] } else { Vec::new() }
}

impl Graph {
    /// Takes over what was planned, to add to it.
    pub fn continuing(planned: &mut Planned) -> Self {
        let (steps, changes) = (std::mem::take(&mut planned.steps), std::mem::take(&mut planned.plan.changes));
        Self { steps, changes, left_out: HashMap::new() }
    }

    pub fn keys(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.key().into()).collect()
    }

    /// A step that is left out must be added before any step that waits for it.
    pub fn add(&mut self, lane: &str, step: Step, after: impl IntoIterator<Item = String>, effects: Effects) {
        let mut waits: Vec<String> =
            after.into_iter().flat_map(|key| self.left_out.get(&key).cloned().unwrap_or_else(|| vec![key])).collect();
        waits.sort();
        waits.dedup();
        if effects.is_empty() {
            self.left_out.insert(step.key().into(), waits);
            return;
        }
        let change = |(action, summary)| Change { action, subject: lane.into(), step: step.key().into(), summary };
        self.changes.extend(effects.into_iter().map(change));
        self.steps.push(step.after(waits));
    }

    /// Shows a line of another program's plan, such as Terraform's, which the step `key` carries out.
    /// Each removal is approved by its `subject`, so one that appears later is asked about.
    pub fn itemise(&mut self, key: &str, subject: &str, action: Action, summary: impl Into<String>) {
        self.changes.push(Change { action, subject: subject.into(), step: key.into(), summary: summary.into() });
    }

    /// Makes the steps of these kinds wait for one that was added after them.
    pub fn hold_back(&mut self, kinds: &[&str], key: &str) {
        let is_held = |step: &Step| step.key().rsplit_once('/').is_some_and(|(_, kind)| kinds.contains(&kind));
        let steps = std::mem::take(&mut self.steps).into_iter();
        self.steps = steps.map(|step| if is_held(&step) { step.after([key.into()]) } else { step }).collect();
    }

    /// For a step that comes early, but can only be added late.
    pub fn list_first(&mut self, key: &str) {
        self.changes.sort_by_key(|change| change.step != key);
    }

    /// Lanes are shown in the order of their first steps. The plan opens with the machines that lose something.
    pub fn show_last(&mut self, lane: &str) {
        let prefix = Step::key_of(lane, "");
        self.steps.sort_by_key(|step| step.key().starts_with(&prefix));
        let removals = self.changes.iter().filter(|change| change.action == Action::Remove);
        let losing: HashSet<_> = removals.map(|change| change.subject.clone()).collect();
        self.changes.sort_by_key(|change| (change.subject == lane, !losing.contains(&change.subject)));
    }
}
