//! How the order of the rules has changed, and what that does to a rule whose text has not.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{Comparison, Side, sides};
use crate::sleec::spec::{Ranking, RuleId};

/// On one side only, each of these rules overrides each of those, directly or not.
pub(crate) struct Precedence {
    pub side: Side,
    pub higher: Vec<RuleId>,
    pub lower: Vec<RuleId>,
}

/// Why a rule gives way to a higher one differently in the two versions. The ids are those of `side`.
pub(crate) struct Shift {
    pub side: Side,
    pub higher: RuleId,
    pub lower: RuleId,
    pub kind: ShiftKind,
}

pub(crate) enum ShiftKind {
    /// The one overrides the other only on this side. The priority at this place says so, alone or
    /// with others.
    Priority(usize),
    /// It overrides it on both sides, but asks something else.
    HigherRule,
    /// Both rules are as they were, but the relations tie their events differently.
    Ties,
}

impl Comparison<'_> {
    /// What went, and then what came.
    pub fn precedences(&self) -> Vec<Precedence> {
        let of_side = |side: Side| {
            let (own, other) = (self.ranking(side), self.ranking(side.other()));
            let priorities = &self.versions.spec(side).priorities;
            let mut by_lower: BTreeMap<Vec<RuleId>, Vec<RuleId>> = BTreeMap::new();
            for higher in priorities.iter().flat_map(|it| it.higher_rules()).sorted().dedup() {
                let partner = self.rules.of_rule(side, higher);
                let kept = partner.map(|it| other.below(it)).unwrap_or_default();
                let mut lower = own.below(higher);
                lower.retain(|&rule| {
                    self.rules.of_rule(side, rule).is_none_or(|it| kept.binary_search(&it).is_err())
                });
                by_lower.entry(lower).or_default().push(higher);
            }
            let changed = by_lower.into_iter().filter(|it| !it.0.is_empty());
            let changed = changed.map(move |(lower, higher)| Precedence { side, higher, lower });
            changed.sorted_by_key(|it| it.higher[0])
        };
        sides(of_side).into_iter().flatten().collect()
    }

    /// For a rule that both versions have, each difference in what it may give way to.
    pub fn shifts(&self, side: Side, rule: RuleId) -> Vec<Shift> {
        let Some(partner) = self.rules.of_rule(side, rule) else { return Vec::new() };
        let lower = side.of([[rule, partner], [partner, rule]]);
        let form = |side: Side, rule: RuleId| side.of(self.forms.each_ref())[rule.index()];
        let obstacles = |side: Side| self.in_common_ids(side)[side.of(lower)].norm.obstacles();
        let posed_by = |side, higher| -> BTreeSet<_> {
            obstacles(side).filter(|it| it.rule == higher).map(|it| (it.kind, it.event)).collect()
        };
        let is_same_text = form(Side::Old, lower[0]).text == form(Side::New, lower[1]).text;
        let mut shifts: Vec<Shift> = Vec::new();
        for (side, other) in [(Side::New, Side::Old), (Side::Old, Side::New)] {
            let above = self.ranking(other).above(other.of(lower));
            for higher in obstacles(side).map(|it| it.rule).sorted().dedup() {
                let theirs = self.rules.of_rule(side, higher).filter(|it| above.contains(it));
                let kind = match theirs {
                    None => ShiftKind::Priority(self.priority(side, higher, side.of(lower))),
                    Some(it)
                        if shifts.iter().any(|told| (told.side, told.higher) == (other, it)) =>
                    {
                        continue;
                    }
                    Some(it) if form(side, higher).meaning != form(other, it).meaning => {
                        ShiftKind::HigherRule
                    }
                    Some(it) if is_same_text && posed_by(side, higher) != posed_by(other, it) => {
                        ShiftKind::Ties
                    }
                    Some(_) => continue,
                };
                shifts.push(Shift { side, higher, lower: side.of(lower), kind });
            }
        }
        shifts
    }

    /// The place of a priority that lies between two rules. One that the other file does not have
    /// word for word is the likelier cause of a change, so it comes first.
    fn priority(&self, side: Side, higher: RuleId, lower: RuleId) -> usize {
        let [own, other] = [side, side.other()].map(|side| {
            let spec = self.versions.spec(side);
            spec.priorities.iter().map(|it| spec.source.slice(it.span)).collect_vec()
        });
        let between = (0..own.len()).filter(|&place| {
            let [above, below] = self.ranking(side).sides(place);
            above.contains(&higher) && below.contains(&lower)
        });
        between.min_by_key(|&place| other.contains(&own[place])).unwrap_or_default()
    }

    fn ranking(&self, side: Side) -> &Ranking {
        side.of(self.rankings.each_ref())
    }
}
