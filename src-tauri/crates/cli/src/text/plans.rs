//! A plan, grouped by machine.

use std::collections::HashMap;

use console::style;
use slipway_model::{Action, Change, Leftover, OperationKind, Plan};

use super::{count, indent, plain, table, warning};

pub fn plan(plan: &Plan) -> String {
    let name = plain(&plan.cluster);
    let mut sections = Vec::new();
    if !plan.changes.is_empty() {
        let verb = match plan.kind {
            OperationKind::Create => "Create",
            OperationKind::Update => "Update",
            OperationKind::Delete => "Delete",
        };
        let choices = plan.choices.iter().map(|choice| vec![choice.topic.clone(), choice.value.clone()]);
        sections.push(format!("{}\n{}", style(format!("{verb} {name}")).bold(), indent(&table(&[], choices), 2)));
        sections.extend(groups(&plan.changes).iter().map(|(subjects, changes)| group(subjects, changes)));
    }
    sections.push(plan.warnings.iter().map(warning).collect());
    sections.push(leftovers("This will be left behind:", &plan.left));
    sections.push(if plan.changes.is_empty() {
        format!("Nothing to change: {name} is as its profile says.\n")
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

type Line<'a> = (Action, &'a str);

/// Machines with the very same changes share a heading, which keeps a plan for a hundred workers readable.
fn groups(changes: &[Change]) -> Vec<(Vec<&str>, Vec<Line<'_>>)> {
    let by_subject = gather(changes.iter().map(|change| (change.subject.as_str(), (change.action, &*change.summary))));
    let by_changes = gather(by_subject.into_iter().map(|(subject, lines)| (lines, subject)));
    by_changes.into_iter().map(|(lines, subjects)| (subjects, lines)).collect()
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

fn group(subjects: &[&str], lines: &[Line<'_>]) -> String {
    let mut text = format!("{}\n", style(plain(&subjects.join(", "))).bold());
    for (action, summary) in lines {
        let sign = match action {
            Action::Add => style("+").green(),
            Action::Change => style("~").yellow(),
            Action::Remove => style("-").red(),
            Action::Wait => style("·").dim(),
        };
        text += &format!("  {sign} {}\n", plain(summary));
    }
    text
}

fn totals(changes: &[Change]) -> String {
    let of = |action| changes.iter().filter(|change| change.action == action).count();
    let kinds =
        [(Action::Add, "add"), (Action::Change, "change"), (Action::Remove, "remove"), (Action::Wait, "wait for")];
    let parts =
        kinds.iter().filter(|(action, _)| of(*action) > 0).map(|(action, verb)| format!("{} to {verb}", of(*action)));
    format!("{}: {}.\n", count(changes.len(), "item"), parts.collect::<Vec<_>>().join(", "))
}
