//! From a specification to FOL*. Each atom keeps the clause of the file that it came from.
//!
//! Stored proofs quote these formulas, so a change to one of them (those for clashes aside) needs
//! a new version of the proof format.

mod clash;
mod clause;
mod fold;
mod past;
mod priority;
mod recurrence;
mod relation;
mod response;
mod route;
mod scenario;
mod situation;
mod text;
mod vocabulary;
mod writer;

pub(crate) use clause::{Clause, Role};
pub(crate) use text::to_text;
pub(crate) use vocabulary::Vocabulary;

use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::spec::{EventId, MeasureId, Moment, RelationId, RuleId, Spec, Ties};
use crate::sleec::trace::{Trace, Unaided};
use clash::ClashWriter;
use response::Status;
use writer::Writer;

/// The name of an input of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Premise {
    /// The trace obeys a rule.
    Rule(RuleId),
    /// A continuation obeys a rule with no help from an `until` event that it cannot count on.
    Unaided(RuleId),
    Relation(RelationId),
    /// Whenever an event happens, there is a state.
    InState(EventId),
    /// No state lies before time 0.
    Beginning,
    Fires(RuleId),
    Breaks(RuleId),
    Concern(usize),
    Purpose(usize),
    /// A continuation keeps the states of a situation.
    StatesKept,
    EventKept(EventId),
    MeasureKept(MeasureId),
    /// A situation has not broken a rule yet.
    RuleSoFar(RuleId),
    /// An event is in a situation's last state only if it is caused.
    NotLast(EventId),
    /// A situation has a last state.
    Ending,
    /// What a query asks for, where no proof is kept: a clash, say. The caller has its formula.
    Question,
}

pub(crate) struct Translation<'s> {
    pub spec: &'s Spec,
    pub ties: Ties<'s>,
    pub vocabulary: Vocabulary,
}

impl<'s> Translation<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        Translation { spec, ties: Ties::new(spec), vocabulary: Vocabulary::new(spec) }
    }

    /// The formula of a premise. Only those about a continuation read `situation`.
    pub fn formula(&self, premise: Premise, situation: &Trace) -> Formula {
        self.formula_counting_on(&self.ties, premise, situation)
    }

    /// The same, where `ties` says which `until` events a continuation may count on.
    pub fn formula_counting_on(&self, ties: &Ties, premise: Premise, situation: &Trace) -> Formula {
        let unaided = matches!(premise, Premise::Unaided(_)).then_some(Unaided { situation, ties });
        let is_open = matches!(premise, Premise::RuleSoFar(_));
        let (spec, writer) = (self.spec, Writer { unaided, is_open, ..Writer::new(self) });
        let none = Origin::NONE;
        match premise {
            Premise::Rule(rule) | Premise::Unaided(rule) => writer.rule(&spec[rule], Status::Met),
            Premise::RuleSoFar(rule) => writer.rule(&spec[rule], Status::MetSoFar),
            Premise::Breaks(rule) => writer.rule(&spec[rule], Status::Broken),
            Premise::Fires(rule) => writer.some_firing(&spec[rule].trigger, |_| Formula::TRUE),
            Premise::Concern(index) => writer.shown(&spec.concerns[index]),
            Premise::Purpose(index) => writer.shown(&spec.purposes[index]),
            Premise::Relation(relation) => writer.relation(&spec[relation].kind),
            Premise::InState(event) => {
                writer.whenever(event, none, |time| writer.has_state(time, none))
            }
            Premise::Beginning => {
                writer.every_state(|time| Term::Constant(0).at_most(time.clone(), none))
            }
            Premise::StatesKept => writer.states_kept(situation),
            Premise::EventKept(event) => writer.event_kept(event, situation),
            Premise::MeasureKept(measure) => writer.measure_kept(measure, situation, spec),
            Premise::NotLast(event) => writer.whenever(event, none, |time| {
                let earlier = time.clone().less(self.vocabulary.now(), none);
                Formula::any([earlier, writer.is_caused(event, time, &self.ties)])
            }),
            Premise::Question => unreachable!("a question is translated from its description"),
            Premise::Ending => {
                let now = self.vocabulary.now();
                let none_later = writer.every_state(|time| time.clone().at_most(now.clone(), none));
                Formula::all([writer.has_state(&now, none), none_later])
            }
        }
    }

    /// The formula that a trace has, or with `false` lacks, each of these states.
    pub fn moments<'m>(
        &self,
        moments: impl IntoIterator<Item = (&'m Moment<'m>, bool)>,
    ) -> Formula {
        let writer = Writer::new(self);
        let has = |moment: &Moment| {
            writer.some_state(|time| {
                let happens = moment.event.map(|event| writer.happens(event, time, Origin::NONE));
                let conditions = moment.conditions.iter().map(|&(condition, truth)| {
                    let holds = writer.condition(condition, time, Role::Condition);
                    if truth { holds } else { !holds }
                });
                Formula::all(happens.into_iter().chain(conditions))
            })
        };
        Formula::all(
            moments.into_iter().map(|(it, is_wanted)| if is_wanted { has(it) } else { !has(it) }),
        )
    }

    /// The formula that a firing of a rule fails where one of the `higher` rules stands in its way.
    pub fn blocked_by(&self, rule: RuleId, higher: &[RuleId]) -> Formula {
        Writer::new(self).blocked_by(&self.spec[rule], higher)
    }

    /// The formula that a situation has the clash that is asked for.
    pub fn clash(&self, wanted: &Clash) -> Formula {
        let writer = Writer::new(self);
        let Clash { rules, depth, .. } = *wanted;
        let clash = ClashWriter {
            writer: &writer,
            spec: self.spec,
            ties: &self.ties,
            rules,
            depth,
            path: &[],
            may_tile: depth == 0,
        };
        let all_used = |rules: &[RuleId]| Formula::all(rules.iter().map(|&rule| writer.uses(rule)));
        let needed = wanted.needed.iter().map(|&(rule, by)| {
            let others: Vec<_> =
                wanted.rules.iter().copied().filter(|&other| other != rule).collect();
            all_used(&[rule, by]).implies(!ClashWriter { rules: &others, ..clash }.doomed(by))
        });
        let not_above = wanted.known.iter().map(|rules| !all_used(rules));
        let not_again = wanted.passed_over.iter().map(|rules| {
            let others = wanted.rules.iter().filter(|rule| !rules.contains(rule));
            all_used(rules).implies(Formula::any(others.map(|&rule| writer.uses(rule))))
        });
        let possible = wanted.demands_are_possible.then(|| clash.demands_are_possible());
        let parts = [
            writer.uses(wanted.root),
            clash.doomed(wanted.root),
            clash.last_state(wanted.last_events),
        ];
        Formula::all(
            parts.into_iter().chain(needed).chain(not_above).chain(not_again).chain(possible),
        )
    }
}

/// A clash to look for.
#[derive(Clone, Copy)]
pub(crate) struct Clash<'c> {
    /// The rule of which one firing has every way out closed.
    pub root: RuleId,
    /// The rules that it may use, the root among them.
    pub rules: &'c [RuleId],
    /// Through how many firings in a row those rules may close the alternatives of a blocker.
    pub depth: usize,
    /// The events that may be in the last state: those rules' triggers, and what they bring.
    pub last_events: &'c [EventId],
    /// Pairs `(a, b)` that may both be used only if `b` has no clash without `a`.
    pub needed: &'c [(RuleId, RuleId)],
    /// Conflicts that are known already. It may not use all the rules of one.
    pub known: &'c [Vec<RuleId>],
    /// Sets of rules whose clash could not be confirmed. It may not use exactly one of those.
    pub passed_over: &'c [Vec<RuleId>],
    /// Whether the relations have to allow, in the last state, every event that the rules demand.
    pub demands_are_possible: bool,
}

impl<'c> Clash<'c> {
    /// Any clash among these rules, with no set of them excluded.
    pub fn new(
        root: RuleId,
        rules: &'c [RuleId],
        depth: usize,
        last_events: &'c [EventId],
    ) -> Self {
        let (needed, known, passed_over, demands_are_possible) = Default::default();
        Clash { root, rules, depth, last_events, needed, known, passed_over, demands_are_possible }
    }
}
