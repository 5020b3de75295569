//! Checks a graph of steps, then says which may start. Both take time in proportion to its steps and edges.

use std::collections::{HashMap, VecDeque};

use slipway_model::{Error, Result};

use crate::Step;

/// Steps are known by their position in the job.
pub struct Graph {
    dependants: Vec<Vec<usize>>,
    waits_for: Vec<usize>,
    limits: Vec<Option<(&'static str, usize)>>,
    groups: HashMap<&'static str, Group>,
    ready: VecDeque<usize>,
}

#[derive(Default)]
struct Group {
    running: usize,
    held_back: VecDeque<usize>,
}

impl Graph {
    pub fn new(steps: &[Step]) -> Result<Self> {
        let mut positions = HashMap::with_capacity(steps.len());
        for (position, step) in steps.iter().enumerate() {
            if positions.insert(step.key(), position).is_some() {
                return Err(Error::internal("Two steps have this key.").about(step.key()));
            }
        }
        let mut dependants = vec![Vec::new(); steps.len()];
        for (position, step) in steps.iter().enumerate() {
            for key in &step.after {
                let earlier = positions.get(key.as_str()).ok_or_else(|| {
                    Error::internal(format!("The step waits for `{key}`, which is not in the job.")).about(step.key())
                })?;
                dependants[*earlier].push(position);
            }
        }
        let waits_for: Vec<usize> = steps.iter().map(|step| step.after.len()).collect();
        let ready = (0..steps.len()).filter(|&position| waits_for[position] == 0).collect();
        let limits = steps.iter().map(|step| step.limit).collect();
        let graph = Self { dependants, waits_for, limits, groups: HashMap::new(), ready };
        match graph.first_stuck() {
            Some(stuck) => Err(Error::internal("The step waits for a cycle of steps.").about(steps[stuck].key())),
            None => Ok(graph),
        }
    }

    /// A step that could not start even if every other succeeded.
    fn first_stuck(&self) -> Option<usize> {
        let (mut waits_for, mut ready) = (self.waits_for.clone(), self.ready.clone());
        while let Some(position) = ready.pop_front() {
            release(&self.dependants[position], &mut waits_for, &mut ready);
        }
        waits_for.iter().position(|&count| count > 0)
    }

    /// A step that may start now. It counts as running until [`Graph::ended`].
    pub fn take_ready(&mut self) -> Option<usize> {
        loop {
            let position = self.ready.pop_front()?;
            let Some((name, at_once)) = self.limits[position] else { return Some(position) };
            let group = self.groups.entry(name).or_default();
            if group.running < at_once {
                group.running += 1;
                return Some(position);
            }
            group.held_back.push_back(position);
        }
    }

    pub fn ended(&mut self, position: usize, succeeded: bool) {
        if succeeded {
            release(&self.dependants[position], &mut self.waits_for, &mut self.ready);
        }
        if let Some(group) = self.limits[position].and_then(|(name, _)| self.groups.get_mut(name)) {
            group.running -= 1;
            if let Some(next) = group.held_back.pop_front() {
                self.ready.push_front(next);
            }
        }
    }
}

/// Released steps go first, so that a chain that has begun is not queued behind thousands that have not.
fn release(dependants: &[usize], waits_for: &mut [usize], ready: &mut VecDeque<usize>) {
    for &position in dependants.iter().rev() {
        waits_for[position] -= 1;
        if waits_for[position] == 0 {
            ready.push_front(position);
        }
    }
}
