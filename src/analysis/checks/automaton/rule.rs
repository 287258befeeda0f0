//! What one second makes of a rule that may fire, or of what is left of a firing.

use itertools::Itertools;

use super::bdd::Bdd;
use super::member::Member;
use super::shape::{Automaton, Outcome, Source, View, key};
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{Observation, Progress, Way};
use crate::sleec::spec::RuleId;

/// Stands for a timer that is not due yet. It lies far beyond any window that starts now.
const FAR: i128 = 1 << 100;
/// The longest time that a shape counts down in itself, second by second.
const LONGEST_COUNT: i128 = 64;

impl<'a> Automaton<'a> {
    pub(super) fn of_rule(
        &mut self,
        rule: RuleId,
        source: Source,
        view: View,
    ) -> Result<Vec<(Bdd, Outcome)>, Undecided> {
        let (norm, ways, fires) =
            (&self.spec[rule].norm, self.ways_of(source), self.firing(rule, source));
        let mut found = vec![(self.alphabet.bdds.not(fires), Outcome::Done)];
        let cases = self.probe(rule, view, fires, &|probe| match source {
            Source::Member(_) => probe.start_rule(norm),
            Source::Shape(..) => probe.advance(&ways),
        })?;
        for (letters, progress) in cases {
            found.push((
                letters,
                match progress {
                    Progress::Met => Outcome::Done,
                    Progress::Failed(_) => Outcome::Broken,
                    Progress::Open(ways) => {
                        let parts = ways.chunk_by(|a, b| a.part == b.part).map(<[_]>::to_vec);
                        self.left_of(Member::Rule(rule), source, parts.collect())?
                    }
                },
            ));
        }
        Ok(found)
    }

    /// The letters in which a source has something to read: all for a shape, else those that fire the rule.
    pub(super) fn firing(&mut self, rule: RuleId, source: Source) -> Bdd {
        let Source::Member(_) = source else { return Bdd::TRUE };
        let parts = [self.alphabet.fires(&self.spec[rule].trigger), self.alphabet.has_state(true)];
        self.alphabet.bdds.all(parts)
    }

    /// The ways of a shape, with their times counted from this second.
    pub(super) fn ways_of(&self, source: Source) -> Vec<Way<'a>> {
        let Source::Shape(id, is_due) = source else { return Vec::new() };
        self.shape(id).ways.iter().map(|it| it.delayed(if is_due { 0 } else { FAR })).collect()
    }

    /// The shapes of some parts that are left, whose times count from this second.
    pub(super) fn left_of(
        &mut self,
        member: Member,
        source: Source,
        parts: Vec<Vec<Way<'a>>>,
    ) -> Result<Outcome, Undecided> {
        let each: Vec<_> =
            parts.into_iter().map(|it| self.left_of_part(member, source, it)).try_collect()?;
        Ok(self.together(each))
    }

    fn left_of_part(
        &mut self,
        member: Member,
        source: Source,
        ways: Vec<Way<'a>>,
    ) -> Result<Outcome, Undecided> {
        let ways = in_order(ways);
        let next = ways.iter().flat_map(Way::times).min();
        if let Source::Shape(old, false) = source
            && next.is_none_or(|next| next >= FAR)
        {
            let (ways, timer) = (counted_from(&ways, FAR), self.shape(old).timer);
            if ways.iter().map(key).eq(self.shape(old).ways.iter().map(key)) {
                return Ok(Outcome::Continues(old));
            } else if next.is_some() {
                return Ok(Outcome::Continues(self.intern(member, ways, timer, Some(old))));
            }
        }
        let (ways, timer) = with_a_timer(&ways)?;
        Ok(Outcome::Starts(self.intern(member, ways, timer, None)))
    }
}

/// The ways of one part, as a shape lists them.
pub(super) fn in_order(ways: Vec<Way>) -> Vec<Way> {
    let ways = ways.into_iter().map(|it| Way { part: 0, ..it });
    ways.sorted_by_key(key).dedup_by(|a, b| key(a) == key(b)).collect()
}

fn counted_from<'a>(ways: &[Way<'a>], time: i128) -> Vec<Way<'a>> {
    ways.iter().map(|it| it.delayed(-time)).collect()
}

/// A breach, or an occurrence that renews an `every`, may start a window beside one that is running. One
/// timer cannot serve both, so such a shape counts the seconds in itself.
pub(super) fn counts_seconds(ways: &[Way]) -> bool {
    let starts_window = |way: &Way| {
        let later = way.duty.fallback.iter().flat_map(|it| it.obligations());
        way.duty.is_recurring()
            || !way.duty.is_demand() && later.flat_map(|it| it.limit.durations()).next().is_some()
    };
    let mut pairs = ways.iter().array_combinations().flat_map(|[a, b]| [(a, b), (b, a)]);
    pairs.any(|(one, other)| starts_window(one) && other.times().next().is_some())
}

/// For ways whose times count from this second, those of their shape and the value of its timer.
pub(super) fn with_a_timer<'a>(ways: &[Way<'a>]) -> Result<(Vec<Way<'a>>, Option<i64>), Undecided> {
    let (next, last) = ways.iter().flat_map(Way::times).minmax().into_option().unzip();
    (last < Some(FAR)).then_some(()).ok_or(Undecided::Internal)?;
    let counts = counts_seconds(ways);
    (!counts || last <= Some(LONGEST_COUNT)).then_some(()).ok_or(Undecided::Bound)?;
    let due = if counts { Some(1) } else { next };
    Ok((counted_from(ways, due.unwrap_or(0)), due.map(|due| due as i64 - 1)))
}
