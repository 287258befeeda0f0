//! `wfcheck diff` as text.

use super::Layout;
use crate::analysis::compare::{Change, Comparison, Side};
use crate::analysis::explain::{Kind, difference, redefinition, revision};

pub(crate) fn render(
    paths: [&str; 2],
    comparison: &Comparison,
    changes: &[Change],
    layout: &Layout,
) -> String {
    let mut text = String::new();
    for direction in &comparison.directions {
        let origin = Some((direction.side.of(paths), &direction.own.source));
        let told = revision::diagnoses(comparison, direction);
        let shown = told.iter().filter(|it| layout.is_verbose || it.kind != Kind::Ok);
        text.extend(shown.map(|it| layout.diagnosis(it, origin)));
    }
    let findings = |side| {
        let own = changes.iter().filter(|it| it.side == side);
        own.map(|it| format!("[{}] {}", it.check.name(), difference::finding(it))).collect()
    };
    let messages = |all: Vec<revision::Statement>| all.into_iter().map(|it| it.message).collect();
    let precedences = comparison.precedences();
    let lists: [(_, Vec<String>); 5] = [
        ("How the files were matched:", messages(revision::adaptations(comparison))),
        (
            "States and groups that changed:",
            messages(redefinition::of_states_and_groups(comparison)),
        ),
        (
            "Priorities that changed:",
            precedences.iter().map(|it| revision::precedence(comparison, it)).collect(),
        ),
        ("Findings that went:", findings(Side::Old)),
        ("Findings that came:", findings(Side::New)),
    ];
    for (heading, entries) in lists.into_iter().filter(|it| !it.1.is_empty()) {
        let lines: String = entries.iter().map(|it| layout.paragraph(it)).collect();
        text += &format!("{}{lines}\n", layout.closing_line(heading));
    }
    text + &layout.closing_line(&difference::summary(comparison))
}
