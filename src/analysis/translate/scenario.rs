//! That a trace has a scenario, and passes a probe.

use std::cell::Cell;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::Translation;
use super::clause::Role;
use super::fold::{Fold, Ways};
use super::response::Status;
use super::vocabulary::field_of;
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::scenario::{Inquiry, Probe};
use crate::sleec::spec::{EventId, MeasureKind, RelationKind, Rule, Spec, Trigger};

const NONE: Origin = Origin::NONE;
/// Where events can call for one another in a cycle, the formula follows a call back to the scenario
/// through at most this many occurrences in all, and `LONGEST_PATH` in a row. Past that it accepts
/// the call. That admits more traces, so a refutation stays true, and the replay rejects the extra ones.
const MOST_UNFOLDINGS: usize = 2000;
const LONGEST_PATH: usize = 12;

fn instant(time: impl Into<i128>) -> Term {
    Term::Constant(time.into())
}

struct ScenarioWriter<'w> {
    writer: Writer<'w>,
    spec: &'w Spec,
    inquiry: &'w Inquiry<'w>,
    callable: Vec<EventId>,
    /// For each event, the rules that can demand it.
    demanders: FxHashMap<EventId, Vec<&'w Rule>>,
    /// The strongly connected component of each event, in the graph of calls.
    components: FxHashMap<EventId, usize>,
    unfoldings: Cell<usize>,
}

impl Translation<'_> {
    pub fn inquiry(&self, inquiry: &Inquiry) -> Formula {
        let (spec, callable) = (self.spec, inquiry.callable(self.spec));
        let graph: DiGraphMap<_, ()> = Inquiry::calls(spec).into_iter().collect();
        let components = kosaraju_scc(&graph).into_iter().enumerate();
        let mut demanders: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for rule in inquiry.rules(spec) {
            for event in rule.norm.demands().map(|it| it.event.id).unique() {
                demanders.entry(event).or_default().push(rule);
            }
        }
        let writer = ScenarioWriter {
            writer: Writer::new(self),
            spec,
            inquiry,
            callable,
            demanders,
            components: components
                .flat_map(|(number, all)| all.into_iter().map(move |it| (it, number)))
                .collect(),
            unfoldings: Cell::new(0),
        };
        let lasts = inquiry.horizon(spec).map(|time| writer.lasts(time));
        let renewal =
            inquiry.absence().and_then(|(event, opens)| writer.last_renewal(event, opens));
        Formula::all(
            [writer.steps(), writer.probe(), writer.nothing_else()]
                .into_iter()
                .chain(lasts)
                .chain(renewal),
        )
    }
}

impl ScenarioWriter<'_> {
    fn end(&self) -> Term {
        instant(self.inquiry.scenario.end())
    }

    fn is_callable(&self, event: EventId) -> bool {
        self.callable.binary_search(&event).is_ok()
    }

    fn listed(&self, event: EventId) -> impl Iterator<Item = Term> {
        self.inquiry.scenario.times_of(event).map(instant)
    }

    fn steps(&self) -> Formula {
        let mut parts = Vec::new();
        for (&time, step) in &self.inquiry.scenario.steps {
            let time = instant(time);
            parts.push(self.writer.has_state(&time, NONE));
            parts.extend(step.events.iter().map(|&event| self.writer.happens(event, &time, NONE)));
            parts.extend(step.measures.iter().map(|(&measure, &value)| {
                let (state, field) = (self.writer.vocabulary.state_at(&time), field_of(measure));
                match (&self.spec[measure].kind, value) {
                    (MeasureKind::Boolean, 0) => !Formula::Flag(state, field, NONE),
                    (MeasureKind::Boolean, _) => Formula::Flag(state, field, NONE),
                    _ => Term::Field(state, field).equal(instant(value), NONE),
                }
            }));
        }
        Formula::all(parts)
    }

    fn lasts(&self, until: i128) -> Formula {
        self.writer.some_state(|time| instant(until).at_most(time.clone(), NONE))
    }

    /// The event of an `every` has a last occurrence before a window opens, if it has any. That is
    /// true of all traces, and it spares the search an induction over the periods so far.
    fn last_renewal(&self, event: EventId, opens: i128) -> Option<Formula> {
        let mut demands = self.inquiry.rules(self.spec).flat_map(|it| it.norm.demands());
        demands.find(|it| it.is_recurring() && it.event.id == event)?;
        let writer = &self.writer;
        let is_later = |time: &Term| instant(opens).at_most(time.clone(), NONE);
        let has_a_last = writer.sometime(event, NONE, |last| {
            let is_last = writer.whenever(event, NONE, |time| {
                Formula::any([time.clone().at_most(last.clone(), NONE), is_later(time)])
            });
            Formula::all([!is_later(last), is_last])
        });
        Some(Formula::any([writer.whenever(event, NONE, is_later), has_a_last]))
    }

    fn probe(&self) -> Formula {
        let writer = &self.writer;
        let occurs = |event, window: crate::sleec::trace::Window| {
            let onwards = Window::onwards(&instant(window.from), NONE);
            writer.occurs(event, NONE, &Window { to: window.to.map(instant), ..onwards })
        };
        match self.inquiry.probe {
            Probe::Nothing => Formula::TRUE,
            Probe::Duty { duty, is_met } => {
                let status = if is_met { Status::Met } else { Status::Broken };
                writer.duty(&duty.into(), &self.end(), status)
            }
            Probe::Occurs(event, window) => occurs(event, window),
            Probe::Lacks(event, window) => !occurs(event, window),
            Probe::Holds(condition, truth, time) => {
                let holds = writer.condition(condition, &instant(time), Role::Condition);
                if truth { holds } else { !holds }
            }
            Probe::InTheWay(obstacle, truth, time) => {
                let holds = writer.is_in_the_way(obstacle, &instant(time));
                if truth { holds } else { !holds }
            }
            Probe::Lasts(time) => self.lasts(time),
            Probe::Without(events) => Formula::all(events.iter().map(|&event| {
                writer.whenever(event, NONE, |time| time.clone().at_most(self.end(), NONE))
            })),
        }
    }

    fn nothing_else(&self) -> Formula {
        Formula::all((0..self.spec.events.len()).map(EventId::new).map(|event| {
            self.writer.whenever(event, NONE, |time| {
                let called = self.is_callable(event).then(|| self.is_called(event, time, &[]));
                Formula::any([self.end().less(time.clone(), NONE)].into_iter().chain(called))
            })
        }))
    }

    /// An occurrence is listed or called for. `path` holds the occurrences that it is meant to justify,
    /// which therefore cannot justify it.
    fn is_called(&self, event: EventId, time: &Term, path: &[(EventId, Term)]) -> Formula {
        let writer = &self.writer;
        let path = [path, &[(event, time.clone())]].concat();
        let founded = |caller: EventId, at: &Term| {
            if self.components.get(&caller) != self.components.get(&event) {
                return Formula::TRUE;
            }
            if let Some((_, before)) = path.iter().find(|(other, _)| *other == caller) {
                return !at.clone().equal(before.clone(), NONE);
            }
            self.unfoldings.set(self.unfoldings.get() + 1);
            let is_spent = self.unfoldings.get() > MOST_UNFOLDINGS || path.len() > LONGEST_PATH;
            if is_spent { Formula::TRUE } else { self.is_called(caller, at, &path) }
        };
        let tried = (self.inquiry.tried() == Some(event)).then(|| self.end());
        let given = self.listed(event).chain(tried);
        let mut ways = given.map(|at| time.clone().equal(at, NONE)).collect_vec();
        ways.extend(self.demanders.get(&event).into_iter().flatten().map(|rule| {
            let Rule { trigger, norm, .. } = rule;
            writer.some_firing(trigger, |fired| {
                let own = norm.response().map(|it| self.demands(it, fired, event, time));
                let later = norm.if_overridden().filter(|_| norm.may_give_way()).map(|then| {
                    writer.after_giving_way(norm, fired, &|at| self.demands(then, at, event, time))
                });
                let is_founded = self.firing_is_founded(trigger, fired, &founded);
                Formula::all([Formula::any(own.into_iter().chain(later)), is_founded])
            })
        }));
        for relation in &self.spec.relations {
            let comes_with = |other: EventId| {
                let with =
                    || Formula::all([writer.happens(other, time, NONE), founded(other, time)]);
                self.is_callable(other).then(with)
            };
            ways.extend(match &relation.kind {
                RelationKind::Witness(a, b) | RelationKind::Equal(a, b) if b.id == event => {
                    comes_with(a.id)
                }
                RelationKind::Equal(a, b) if a.id == event => comes_with(b.id),
                RelationKind::Causation(caused, condition) if caused.id == event => {
                    Some(writer.condition(condition, time, Role::Condition))
                }
                RelationKind::HappenBefore(a, b) if a.id == event && self.is_callable(b.id) => {
                    let latest = self.listed(event).next().unwrap_or_else(|| self.end());
                    let is_first =
                        writer.whenever(event, NONE, |it| time.clone().at_most(it.clone(), NONE));
                    Some(writer.sometime(b.id, NONE, |later| {
                        let order = [
                            time.clone().less(later.clone(), NONE),
                            later.clone().at_most(latest, NONE),
                        ];
                        Formula::all(order.into_iter().chain([is_first, founded(b.id, later)]))
                    }))
                }
                _ => None,
            });
        }
        Formula::any(ways)
    }

    /// A firing needs no event, or has one that is `founded`.
    fn firing_is_founded(
        &self,
        trigger: &Trigger,
        fired: &Term,
        founded: &dyn Fn(EventId, &Term) -> Formula,
    ) -> Formula {
        if let Some(event) = trigger.event {
            return founded(event.id, fired);
        }
        let writer = &self.writer;
        let is_unprompted = trigger.rising().map(|it| writer.before_events(it, fired));
        let called = trigger.causes().into_iter().filter(|&it| self.is_callable(it));
        let called =
            called.map(|it| Formula::all([writer.happens(it, fired, NONE), founded(it, fired)]));
        Formula::any(is_unprompted.into_iter().chain(called))
    }

    /// A demand of this response is in force, and this occurrence is what meets it.
    fn demands(&self, response: &Node, start: &Term, event: EventId, time: &Term) -> Formula {
        let claim = &|duty: &Obligation| self.calls_for(duty, start, event, time);
        Fold { writer: &self.writer, start: Some(start), ways: Ways::One, claim }.over(response)
    }

    fn calls_for(&self, duty: &Obligation, start: &Term, event: EventId, time: &Term) -> Formula {
        let writer = &self.writer;
        let is_wanted = |duty: &Obligation| duty.is_demand() && duty.event.id == event;
        let itself = is_wanted(duty).then(|| {
            let not_sooner = |other, window: &Window| {
                writer.whenever(other, NONE, |at| {
                    window.contains(at).implies(time.clone().at_most(at.clone(), NONE))
                })
            };
            let stands =
                duty.until().map(|until| not_sooner(until.id, &Window::onwards(start, NONE)));
            let meets = |window: Window, stands: Option<Formula>| {
                let is_unlisted = self.listed(event).map(|at| !window.contains(&at));
                let is_first = [window.contains(time), not_sooner(event, &window)];
                Formula::all(is_first.into_iter().chain(stands).chain(is_unlisted))
            };
            if !duty.is_recurring() {
                return meets(writer.window(&duty.limit, start), stands);
            }
            let meets_none = writer
                .each_period(duty, start, &|from| !meets(writer.period(duty, start, from), None));
            let has_not_handed_over = (duty.fallback.as_ref()).map(|_| {
                writer.each_miss(duty, start, &|it| time.clone().at_most(it.clone(), NONE))
            });
            Formula::all([!meets_none].into_iter().chain(stands).chain(has_not_handed_over))
        });
        let fallback =
            duty.fallback.as_deref().filter(|it| it.obligations().into_iter().any(is_wanted));
        let after_failure = fallback.map(|fallback| {
            writer
                .at_failure(duty, start, |hand_over| self.demands(fallback, hand_over, event, time))
        });
        Formula::any(itself.into_iter().chain(after_failure))
    }
}
