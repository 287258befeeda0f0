//! Which findings came or went. They are matched by check and names, since lines move.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Side;
use crate::analysis::checks::{Check, Findings, Verdict};
use crate::sleec::spec::{Item, Spec};

/// A finding that only one side has.
pub(crate) struct Change<'s> {
    pub side: Side,
    pub check: Check,
    pub items: Vec<&'s Item>,
    /// False if the other side's verdict is unknown, so that it may have the finding too.
    pub is_certain: bool,
}

/// The findings that went, and then those that came, including any that a comment allows.
pub(crate) fn changes<'s>(sides: [(&'s Spec, &Findings); 2]) -> Vec<Change<'s>> {
    let key = |check, items: &[&'s Item]| {
        (check, items.iter().map(|it| it.name.as_str()).sorted().collect_vec())
    };
    let mut changes = Vec::new();
    for side in [Side::Old, Side::New] {
        let (other, findings) = side.other().of(sides);
        let mut unmatched = all((other, findings)).iter().counts_by(|it| key(it.0, &it.1));
        let undecided: FxHashSet<_> = (findings.results.iter())
            .filter(|it| matches!(it.verdict, Verdict::Unknown(_)))
            .map(|it| (it.subject.check, &it.subject.item(other).name))
            .collect();
        for (check, items) in all(side.of(sides)) {
            match unmatched.get_mut(&key(check, &items)) {
                Some(left) if *left > 0 => *left -= 1,
                _ => {
                    let is_certain = !items.iter().any(|it| undecided.contains(&(check, &it.name)));
                    changes.push(Change { side, check, items, is_certain });
                }
            }
        }
    }
    changes
}

fn all<'s>((spec, findings): (&'s Spec, &Findings)) -> Vec<(Check, Vec<&'s Item>)> {
    let conflicts = findings.conflicts.iter().map(|conflict| {
        (Check::Situational, conflict.cause.rules.iter().map(|&it| &spec[it].item).collect())
    });
    let others = (findings.results.iter())
        .filter(|it| it.verdict == Verdict::Issue && it.subject.check != Check::Situational)
        .map(|it| (it.subject.check, vec![it.subject.item(spec)]));
    conflicts.chain(others).sorted_by_key(|it| it.0).collect()
}
