//! A plan, grouped by machine.

use std::collections::HashMap;

use console::style;
use slipway_model::{Action, Change, Leftover, OperationKind, Plan};

use super::{estimate, indent, plain, table, warning};

/// What comes before the cluster's name: to do, and done.
pub fn verbs(kind: OperationKind) -> (&'static str, &'static str) {
    match kind {
        OperationKind::Create => ("Create", "Created"),
        OperationKind::Update => ("Update", "Updated"),
        OperationKind::Delete => ("Delete", "Deleted"),
        OperationKind::Adopt => ("Adopt", "Adopted"),
        OperationKind::Renew => ("Renew the certificates of", "Renewed the certificates of"),
        OperationKind::Rotate => ("Rebuild machines of", "Rebuilt machines of"),
        OperationKind::Backup => ("Back up", "Backed up"),
        OperationKind::Restore => ("Restore", "Restored"),
        OperationKind::Drain => ("Drain nodes of", "Drained nodes of"),
        OperationKind::Repair => ("Repair a machine of", "Repaired a machine of"),
        OperationKind::Refresh => ("Refresh the profile of", "Refreshed the profile of"),
        OperationKind::Unlock => ("Unlock the state of", "Unlocked the state of"),
        OperationKind::Pause => ("Pause", "Paused"),
        OperationKind::Wake => ("Wake", "Woke"),
        OperationKind::Installation => ("Change an installation on", "Changed an installation on"),
    }
}

pub fn title(kind: OperationKind, cluster: &str) -> String {
    format!("{} {cluster}", verbs(kind).0)
}

pub fn plan(plan: &Plan) -> String {
    let name = plain(&plan.cluster);
    let mut sections = Vec::new();
    if !plan.changes.is_empty() {
        let choices = plan.choices.iter().map(|choice| vec![choice.topic.clone(), choice.value.clone()]);
        sections.push(format!("{}\n{}", style(title(plan.kind, &name)).bold(), indent(&table(&[], choices), 2)));
        sections.extend(groups(plan).iter().map(|machines| group(machines)));
        sections.extend(plan.estimate.iter().map(estimate));
    }
    sections.push(plan.warnings.iter().map(warning).collect());
    sections.push(leftovers("This will be left behind:", &plan.left));
    sections.push(if plan.changes.is_empty() {
        let how = match plan.kind {
            OperationKind::Unlock => "has no lock",
            OperationKind::Pause => "is paused",
            _ => "is as its profile says",
        };
        format!("Nothing to change: {name} {how}.\n")
    } else {
        totals(&plan.changes)
    });
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// Empty if nothing is left.
pub fn leftovers(heading: &str, left: &[Leftover]) -> String {
    if left.is_empty() {
        return String::new();
    }
    let rows = left.iter().map(|each| vec![each.subject.clone(), each.what.clone()]);
    format!("{}\n{}", style(heading).yellow(), indent(&table(&[], rows), 2))
}

/// Each subject's changes. Machines that take the same steps share a heading, which keeps a plan for a hundred workers
/// readable. The cluster's own changes come last.
fn groups(plan: &Plan) -> Vec<Vec<Vec<&Change>>> {
    let mut subjects = gather(plan.changes.iter().map(|change| (&change.subject, change)));
    subjects.sort_by_key(|(subject, _)| **subject == plan.cluster);
    let shaped = subjects.into_iter().map(|(_, changes)| {
        let shape: Vec<_> = changes.iter().map(|change| (change.action, change.step.rsplit('/').next())).collect();
        (shape, changes)
    });
    gather(shaped).into_iter().map(|(_, machines)| machines).collect()
}

/// The values of each key, with keys in the order that they first appear.
pub fn gather<K: Clone + Eq + std::hash::Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut positions = HashMap::new();
    let mut gathered: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        let position = *positions.entry(key.clone()).or_insert_with(|| {
            gathered.push((key, Vec::new()));
            gathered.len() - 1
        });
        gathered[position].1.push(value);
    }
    gathered
}

fn group(machines: &[Vec<&Change>]) -> String {
    let subjects: Vec<&str> = machines.iter().map(|changes| changes[0].subject.as_str()).collect();
    let mut text = format!("{}\n", style(plain(&subjects.join(", "))).bold());
    for (position, change) in machines[0].iter().enumerate() {
        let sign = match change.action {
            Action::Add => style("+").green(),
            Action::Change => style("~").yellow(),
            Action::Remove => style("-").red(),
            Action::Wait => style("·").dim(),
        };
        let wordings = gather(machines.iter().map(|changes| &changes[position].summary).zip(subjects.iter().copied()));
        for (summary, those) in &wordings {
            let only = if wordings.len() > 1 { format!("{}: ", those.join(", ")) } else { String::new() };
            text += &format!("  {sign} {}\n", plain(&(only + summary)));
        }
    }
    text
}

fn totals(changes: &[Change]) -> String {
    let of = |action| changes.iter().filter(|change| change.action == action).count();
    let kinds =
        [(Action::Add, "add"), (Action::Change, "change"), (Action::Remove, "remove"), (Action::Wait, "wait for")];
    let parts =
        kinds.iter().filter(|(action, _)| of(*action) > 0).map(|(action, verb)| format!("{} to {verb}", of(*action)));
    format!("In all: {}.\n", parts.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn machines_that_take_the_same_steps_share_a_heading() {
        let change = |subject: &str, kind: &str, summary: &str| Change {
            action: Action::Add,
            subject: subject.into(),
            step: format!("{subject}/{kind}"),
            summary: summary.into(),
        };
        let changes = vec![
            change("a", "init", "Start"),
            change("demo", "dns", "Serve DNS"),
            change("b", "packages", "Install\x1b[2J"),
            change("b", "join", "Join as one"),
            change("c", "packages", "Install\x1b[2J"),
            change("c", "join", "Join as two"),
        ];
        let (choices, warnings, left) = Default::default();
        console::set_colors_enabled(false);
        let text = plan(&Plan {
            cluster: "demo".into(),
            kind: OperationKind::Create,
            changes,
            choices,
            warnings,
            left,
            estimate: None,
        });
        let sections = [
            "Create demo",
            "a\n  + Start",
            "b, c\n  + Install\n  + b: Join as one\n  + c: Join as two",
            "demo\n  + Serve DNS",
            "In all: 6 to add.\n",
        ];
        assert_eq!(text, sections.join("\n\n"));
    }
}
