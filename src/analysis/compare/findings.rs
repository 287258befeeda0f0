//! Which findings came or went. They are matched by check and names, since lines move.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Side;
use super::renaming::{Renaming, Sort};
use crate::analysis::checks::{Check, Findings, Subject, Verdict};
use crate::sleec::spec::{Item, Spec};

/// A finding that only one side has.
pub(crate) struct Change<'s> {
    pub side: Side,
    pub check: Check,
    pub items: Vec<&'s Item>,
    /// False if the other side's verdict is unknown, so that it may have the finding too.
    pub is_certain: bool,
    pub origin: Origin,
}

/// Where the findings of its side have it.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// A place in `Findings::conflicts`.
    Conflict(usize),
    Subject(Subject),
}

/// The findings that went, and then those that came, including any that a comment allows.
pub(crate) fn changes<'s>(
    sides: [(&'s Spec, &Findings); 2],
    renaming: &Renaming,
) -> Vec<Change<'s>> {
    let name = |side: Side, check, item: &'s Item| {
        let sort = match check {
            Check::Insufficiency => Sort::Concern,
            Check::Restrictiveness => Sort::Purpose,
            Check::Vacuous | Check::Situational | Check::Redundancy => Sort::Rule,
        };
        if side == Side::Old { renaming.counterpart(sort, &item.name) } else { Some(&*item.name) }
    };
    let key = |side, check, items: &[&'s Item]| {
        (check, items.iter().map(|it| name(side, check, it)).sorted().collect_vec())
    };
    let mut changes = Vec::new();
    for side in [Side::Old, Side::New] {
        let (other, findings) = side.other().of(sides);
        let mut unmatched =
            all((other, findings)).iter().counts_by(|it| key(side.other(), it.0, &it.1));
        let undecided: FxHashSet<_> = (findings.results.iter())
            .filter(|it| matches!(it.verdict, Verdict::Unknown(_)))
            .map(|it| {
                (it.subject.check, name(side.other(), it.subject.check, it.subject.item(other)))
            })
            .collect();
        for (check, items, origin) in all(side.of(sides)) {
            match unmatched.get_mut(&key(side, check, &items)) {
                Some(left) if *left > 0 => *left -= 1,
                _ => {
                    let is_certain =
                        !items.iter().any(|it| undecided.contains(&(check, name(side, check, it))));
                    changes.push(Change { side, check, items, is_certain, origin });
                }
            }
        }
    }
    changes
}

fn all<'s>((spec, findings): (&'s Spec, &Findings)) -> Vec<(Check, Vec<&'s Item>, Origin)> {
    let conflicts = findings.conflicts.iter().enumerate().map(|(place, conflict)| {
        let rules = conflict.cause.rules.iter().map(|&it| &spec[it].item);
        (Check::Situational, rules.collect(), Origin::Conflict(place))
    });
    let others = (findings.results.iter())
        .filter(|it| it.verdict == Verdict::Issue && it.subject.check != Check::Situational)
        .map(|it| (it.subject.check, vec![it.subject.item(spec)], Origin::Subject(it.subject)));
    conflicts.chain(others).sorted_by_key(|it| it.0).collect()
}
