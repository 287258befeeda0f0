//! The warning `idle-priority` is given for the priorities that never matter.

use crate::harness::{Fault, Tally, ensure, for_specs_with_additions};
use crate::oracle::ast::{Priority, Spec};
use crate::oracle::enumerate;
use crate::oracle::eval::Reading;
use crate::oracle::print::{self, Style};
use crate::oracle::trace::State;
use crate::product;

#[test]
fn a_priority_is_called_idle_if_brute_force_finds_no_use_for_it() {
    let tally = for_specs_with_additions(100, compare);
    tally.assert_seen("warnings");
    // A priority may matter only in a longer trace than brute force tries.
    tally.assert_under("beyond brute force", 10, "priorities with no warning");
}

fn compare(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    if spec.priorities.is_empty() {
        return Ok(());
    }
    let product::Checked { printed, report, .. } = product::Checked::in_full(spec, style)?;
    for (priority, &line) in spec.priorities.iter().zip(&printed.priorities) {
        let is_idle =
            report.warnings.iter().any(|it| it.code == "idle-priority" && it.line as u64 == line);
        let found = enumerate::find(spec, &spec.all_rules(), matters(spec, priority));
        if is_idle {
            tally.count("warnings");
            let shown = found.map(|trace| print::trace(spec, &trace));
            ensure!(shown.is_none(), "the priority on line {line} matters in {shown:?}");
        } else {
            tally.count("priorities with no warning");
            tally.count_if("beyond brute force", found.is_none());
        }
    }
    Ok(())
}

/// Tells whether a trace obeys all rules, while one at or below the priority's right side gives way
/// to one at or above its left side.
fn matters(spec: &Spec, priority: &Priority) -> impl Fn(&[State]) -> bool {
    let all = spec.all_rules();
    let at_or_above = |rule: usize| [spec.above(rule), vec![rule]].concat();
    let left = all.iter().filter(|&&it| spec.names(&priority.higher, it));
    let higher = Vec::from_iter(left.flat_map(|&it| at_or_above(it)));
    let mut lower = all.clone();
    lower.retain(|&rule| at_or_above(rule).iter().any(|&it| spec.names(&priority.lower, it)));
    move |trace| {
        let reading = Reading::complete(spec, trace);
        reading.obeys(&all)
            && lower.iter().any(|&rule| reading.excuses(rule).any(|it| higher.contains(&it.by)))
    }
}
