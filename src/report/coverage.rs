//! Names the points of the rules, and tells which of them a log or scenarios exercised.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::json::{ItemRef, Point, PointKind};
use super::text::Layout;
use crate::analysis::explain::English;
use crate::base::diagnostic::quote;
use crate::base::wording::count;
use crate::sleec::monitor::coverage::{self, Aspect, Points};
use crate::sleec::spec::Spec;

/// A description quotes no more words of a clause than this.
const MOST_WORDS: usize = 40;

/// All points of the rules, in order. Those that were `exercised` are covered.
pub(crate) fn points(spec: &Spec, exercised: &Points) -> Vec<Point> {
    let (english, mut numbers) = (English::new(spec), FxHashMap::<_, usize>::default());
    let named = |point: coverage::Point| {
        let (kind, description) = describe(spec, &english, point);
        let number = numbers.entry((point.rule, kind)).and_modify(|it| *it += 1).or_insert(1);
        Point {
            rule: ItemRef::new(&spec[point.rule].item),
            id: match kind {
                PointKind::Fires => kind.name().to_owned(),
                _ => format!("{}-{number}", kind.name()),
            },
            kind,
            line: spec.source.line_of(point.span.start),
            description,
            covered: exercised.contains(&point),
        }
    };
    coverage::points(spec).into_iter().map(named).collect()
}

fn describe(spec: &Spec, english: &English, point: coverage::Point) -> (PointKind, String) {
    let clause =
        quote(&spec.source.slice(point.span).split_whitespace().take(MOST_WORDS).join(" "));
    match point.aspect {
        Aspect::Fires if spec[point.rule].is_guard() => (PointKind::Fires, "it is in force".into()),
        Aspect::Fires => (PointKind::Fires, "it fires".into()),
        Aspect::Part(truth) => (PointKind::Part, format!("{clause} decides by being {truth}")),
        Aspect::Defeater => (PointKind::Defeater, format!("{clause} applies")),
        Aspect::Opens => (PointKind::Opens, format!("{clause} is tried as its window opens")),
        Aspect::Closes => (PointKind::Closes, format!("{clause} is tried as its window closes")),
        Aspect::Until => (PointKind::Until, format!("{clause} is ended by its `until`")),
        Aspect::Way => (PointKind::Way, format!("{clause} meets its `else`")),
        Aspect::Fallback => {
            (PointKind::Fallback, format!("{clause} hands over to its `otherwise`"))
        }
        Aspect::GivesWay(higher) => {
            (PointKind::Priority, format!("it gives way to {}", english.rule_name(higher)))
        }
    }
}

/// Such as ``R1, line 7: `alone` decides by being false``.
pub(super) fn entry(point: &Point) -> String {
    format!("{}, line {}: {}", point.rule.name, point.line, point.description)
}

/// One line with the count, after the points that were missed if the layout asks for them.
pub(crate) fn text(points: &[Point], layout: &Layout) -> String {
    let missed = points.iter().filter(|it| !it.covered).collect_vec();
    let (covered, all) = (points.len() - missed.len(), count(points.len(), "point"));
    let summary = format!("{covered} of {all} exercised");
    if missed.is_empty() {
        return layout.closing_line(&summary);
    } else if !layout.lists_coverage {
        return layout.closing_line(&format!("{summary} (--coverage lists the others)"));
    }
    let list = missed.iter().map(|it| layout.prose(&format!("- {}", entry(it)), "")).join("\n");
    layout.closing_line("Never exercised:") + &list + "\n\n" + &layout.closing_line(&summary)
}
