//! `wfcheck diff` as text.

use super::Layout;
use crate::analysis::compare::{Change, Comparison, Side};
use crate::analysis::explain::{Kind, difference};

pub(crate) fn render(
    paths: [&str; 2],
    comparison: &Comparison,
    changes: &[Change],
    layout: &Layout,
) -> String {
    let mut text = String::new();
    for direction in &comparison.directions {
        let origin = Some((direction.side.of(paths), &direction.own.source));
        let told = difference::diagnoses(direction);
        let shown = told.iter().filter(|it| layout.is_verbose || it.kind != Kind::Ok);
        text.extend(shown.map(|it| layout.diagnosis(it, origin)));
    }
    for (side, heading) in [(Side::Old, "Findings that went:"), (Side::New, "Findings that came:")]
    {
        let lines: String = (changes.iter().filter(|it| it.side == side))
            .map(|it| {
                layout.paragraph(&format!("[{}] {}", it.check.name(), difference::finding(it)))
            })
            .collect();
        if !lines.is_empty() {
            text += &format!("{}{lines}\n", layout.closing_line(heading));
        }
    }
    text + &layout.closing_line(&difference::summary(comparison))
}
