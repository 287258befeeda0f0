//! From MFOTL to FOL*. Stored proofs quote these formulas, so a change needs a new version of the proof
//! format.

use itertools::Itertools;

use super::model::{
    self as mfotl, Aggregation, Binding, Clock, Direction, Interval, PredicateId, Slot, Source,
    Uses, Variable,
};
use super::vocabulary::Vocabulary;
use crate::logic::fol::{Aggregate, ClassId, Formula, Lookup, Meaning, Origin, Term, Vars};

const NOWHERE: Origin = Origin::NONE;

impl Vocabulary {
    /// Says that a closed formula is true at some time point, or, if `truth` is false, at none.
    pub fn somewhere(&self, formula: &mfotl::Formula, truth: bool) -> Formula {
        let writer = Writer { vocabulary: self, vars: &Vars::default(), is_negated: false };
        writer.signed(truth, |it| it.some(formula, true, None, &Vec::new(), &|_| Formula::TRUE))
    }

    /// Adds the computed classes of an aggregation. Its keys are a time point and the group.
    pub(super) fn define(&mut self, aggregation: &Aggregation, name: &str) -> ClassId {
        let Aggregation { operator, groups, items, value, body } = aggregation;
        let (vars, variables) = (&Vars::default(), aggregation.variables());
        let own = vars.fresh();
        let key = |place: usize| Term::Key(own, place as u32);
        let values = groups.iter().chain(&variables).copied().zip((1..).map(key)).collect_vec();
        let (now, arity) = (&key(0), 1 + groups.len());

        let writer = Writer { vocabulary: self, vars, is_negated: false };
        let share = Meaning::Share {
            counts: writer.at(body, now, &values),
            value: writer.term(value, now, &values),
        };
        let shares = self.signature.define(format!("{name}_share"), 1 + values.len(), own, share);

        let writer = Writer { vocabulary: self, vars, is_negated: false };
        let counts = |values: &Values| {
            let item =
                variables.iter().map(|&it| writer.term(&mfotl::Term::Variable(it), now, values));
            Lookup { class: shares, key: (0..arity).map(key).chain(item).collect() }.counts()
        };
        let items = writer.some_values(
            &items.iter().collect_vec(),
            now,
            &values[..groups.len()].to_vec(),
            &counts,
        );
        let whole = Meaning::Aggregate(Aggregate { operator: *operator, shares, items });
        self.signature.define(name.to_owned(), arity, own, whole)
    }
}

type Values = Vec<(Variable, Term)>;

/// What has to be found at one time point: values for some variables that make all parts hold.
#[derive(Clone, Default)]
struct Conjunction<'f> {
    bindings: Vec<&'f Binding>,
    parts: Vec<(&'f mfotl::Formula, bool)>,
    /// Arguments of events that have been chosen, each with the key that it has to equal.
    matched: Vec<(&'f mfotl::Term, Term)>,
}

impl<'f> Conjunction<'f> {
    fn add(&mut self, formula: &'f mfotl::Formula, truth: bool, is_whole: bool) {
        match (formula, truth) {
            (mfotl::Formula::Not(inner), _) => self.add(inner, !truth, is_whole),
            (mfotl::Formula::And(parts), true) => {
                parts.iter().for_each(|part| self.add(part, true, false))
            }
            // A quantifier that copies its body is kept apart, or the other parts would be too.
            (mfotl::Formula::Exists(bindings, body), true) if is_whole || copies(formula) == 1 => {
                self.bindings.extend(bindings);
                self.add(body, true, false);
            }
            _ => self.parts.push((formula, truth)),
        }
    }

    /// Takes out an event that has to happen, and that gives the time or a variable its value.
    fn take_anchor(&mut self, needs_time: bool) -> Option<(PredicateId, &'f [mfotl::Term])> {
        let binds = |term: &mfotl::Term| self.bindings.iter().any(|it| term.is(it.variable));
        let (place, anchor) =
            self.parts.iter().enumerate().find_map(|(place, part)| match part {
                (mfotl::Formula::Predicate(id, arguments), true)
                    if needs_time || arguments.iter().any(binds) =>
                {
                    Some((place, (*id, &arguments[..])))
                }
                _ => None,
            })?;
        self.parts.remove(place);
        Some(anchor)
    }
}

#[derive(Clone, Copy)]
struct Writer<'w> {
    vocabulary: &'w Vocabulary,
    vars: &'w Vars,
    /// Whether what it writes stands under an odd number of negations.
    is_negated: bool,
}

impl Writer<'_> {
    fn signed(&self, truth: bool, write: impl FnOnce(&Self) -> Formula) -> Formula {
        if truth { write(self) } else { !write(&Writer { is_negated: !self.is_negated, ..*self }) }
    }

    /// Says that the formula has this truth value at `time` (or at some time point, if that is
    /// `None`), and that `also` holds of that time point.
    fn some(
        &self,
        formula: &mfotl::Formula,
        truth: bool,
        time: Option<&Term>,
        values: &Values,
        also: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        let mut wanted = Conjunction::default();
        wanted.add(formula, truth, true);
        self.find(wanted, time, values.clone(), also)
    }

    fn find(
        &self,
        mut wanted: Conjunction,
        time: Option<&Term>,
        mut values: Values,
        also: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        if let Some((predicate, arguments)) = wanted.take_anchor(time.is_none()) {
            return self.vars.exists(self.vocabulary.events[predicate.index()], NOWHERE, |event| {
                for (place, argument) in (1..).zip(arguments) {
                    match wanted.bindings.iter().position(|it| argument.is(it.variable)) {
                        Some(it) => values
                            .push((wanted.bindings.remove(it).variable, Term::Key(event, place))),
                        None => wanted.matched.push((argument, Term::Key(event, place))),
                    }
                }
                let own = Term::Key(event, 0);
                let is_then = time.map(|time| own.clone().equal(time.clone(), NOWHERE));
                let rest = self.find(wanted, time.or(Some(&own)), values, also);
                Formula::all(is_then.into_iter().chain([rest]))
            });
        }
        let Some(time) = time else {
            return self.vars.exists(self.vocabulary.time, NOWHERE, |it| {
                self.find(wanted, Some(&Term::Key(it, 0)), values, also)
            });
        };
        if wanted.bindings.is_empty() {
            let matched = wanted
                .matched
                .iter()
                .map(|(it, key)| self.term(it, time, &values).equal(key.clone(), NOWHERE));
            let holds =
                |&(part, truth): &(_, bool)| self.signed(truth, |it| it.at(part, time, &values));
            let parts = wanted.parts.iter().map(holds);
            return Formula::all(matched.chain([also(time)]).chain(parts));
        }
        let open = std::mem::take(&mut wanted.bindings);
        self.some_values(&open, time, &values, &|values| {
            self.find(wanted.clone(), Some(time), values.clone(), also)
        })
    }

    /// Says that `then` holds for some values that the sources of these variables have.
    fn some_values(
        &self,
        open: &[&Binding],
        now: &Term,
        values: &Values,
        then: &dyn Fn(&Values) -> Formula,
    ) -> Formula {
        let Some(first) = open.first() else { return then(values) };
        let joined = if self.vocabulary.joins { open } else { &open[..1] };
        let wanted = joined.iter().map(|it| it.variable).collect_vec();
        self.some_value(&wanted, &first.sources, now, values, &|found| {
            let rest =
                open.iter().copied().filter(|it| found.iter().all(|found| found.0 != it.variable));
            self.some_values(&rest.collect_vec(), now, &[&values[..], &found].concat(), then)
        })
    }

    /// The sources are those of the first variable that is wanted. An event may give values to others too.
    fn some_value(
        &self,
        wanted: &[Variable],
        sources: &[Source],
        now: &Term,
        values: &Values,
        with: &dyn Fn(Values) -> Formula,
    ) -> Formula {
        Formula::any(sources.iter().map(|source| match source {
            Source::Term(value) => with(vec![(wanted[0], self.term(value, now, values))]),
            Source::Sometime(value) => self.vars.exists(self.vocabulary.time, NOWHERE, |then| {
                with(vec![(wanted[0], self.term(value, &Term::Key(then, 0), values))])
            }),
            Source::Through(variable, own, then) => {
                self.some_value(&[*variable], own, now, values, &|found| {
                    let values = [&values[..], &found].concat();
                    self.some_value(&wanted[..1], std::slice::from_ref(then), now, &values, with)
                })
            }
            Source::Event(predicate, slots) => {
                self.vars.exists(self.vocabulary.events[predicate.index()], NOWHERE, |event| {
                    let value = |&(variable, slot): &(Variable, Slot)| match slot {
                        Slot::Argument(place) => (variable, Term::Key(event, place as u32 + 1)),
                        Slot::Clock(clock) => (variable, self.clock(clock, &Term::Key(event, 0))),
                    };
                    with(slots.iter().filter(|it| wanted.contains(&it.0)).map(value).collect())
                })
            }
        }))
    }

    fn clock(&self, clock: Clock, now: &Term) -> Term {
        if clock == Clock::Stamp { self.vocabulary.stamp(now) } else { now.clone() }
    }

    fn term(&self, written: &mfotl::Term, now: &Term, values: &Values) -> Term {
        let term = |part: &mfotl::Term| self.term(part, now, values);
        match written {
            mfotl::Term::Number(number) | mfotl::Term::Text(number) => {
                Term::Constant((*number).into())
            }
            mfotl::Term::Variable(variable) => {
                let bound = values.iter().rfind(|(it, _)| it == variable);
                bound.expect("a policy has no free variables").1.clone()
            }
            mfotl::Term::Sum(parts) => Term::Sum(parts.iter().map(term).collect()),
            mfotl::Term::Times(factor, inner) => {
                Term::Product(vec![Term::Constant((*factor).into()), term(inner)])
            }
            mfotl::Term::Quotient(inner, divisor) => {
                Lookup { class: self.vocabulary.quotients[divisor], key: vec![term(inner)] }.value()
            }
            mfotl::Term::Clock(clock) => self.clock(*clock, now),
            mfotl::Term::Aggregate(aggregation, group) => {
                let key = [now.clone()].into_iter().chain(group.iter().map(term)).collect();
                Lookup { class: self.vocabulary.class_of(aggregation), key }.value()
            }
        }
    }

    /// The time point `then` lies in an interval from `now`. With `is_other`, it is not `now` itself.
    fn is_within(
        &self,
        direction: Direction,
        interval: Interval,
        is_other: bool,
        now: &Term,
        then: &Term,
    ) -> Formula {
        let (earlier, later) =
            if direction == Direction::Future { (now, then) } else { (then, now) };
        let (start, end) = (self.vocabulary.stamp(earlier), self.vocabulary.stamp(later));
        let after = |seconds| start.clone() + Term::Constant(seconds);
        let least = i128::from(is_other || interval.from > 0);
        // Where a time point is its own stamp, the stamps alone give the order.
        let (from, in_order) = match self.vocabulary.same_second {
            true => (
                interval.from,
                (earlier.clone() + Term::Constant(least)).at_most(later.clone(), NOWHERE),
            ),
            false => (interval.from.max(least), Formula::TRUE),
        };
        let in_time = interval.to.map(|to| end.clone().at_most(after(to), NOWHERE));
        Formula::all(
            [in_order, after(from).at_most(end.clone(), NOWHERE)].into_iter().chain(in_time),
        )
    }

    fn at(&self, formula: &mfotl::Formula, now: &Term, values: &Values) -> Formula {
        // Whether `near` lies on the way from now to `far`, in a direction.
        let before = |direction, near: &Term, far: &Term| match direction {
            Direction::Future => near.clone().less(far.clone(), NOWHERE),
            Direction::Past => far.clone().less(near.clone(), NOWHERE),
        };
        match formula {
            mfotl::Formula::Predicate(id, arguments) => {
                let key = [now.clone()]
                    .into_iter()
                    .chain(arguments.iter().map(|it| self.term(it, now, values)));
                let class = self.vocabulary.events[id.index()];
                Formula::Present(Lookup { class, key: key.collect() }, NOWHERE)
            }
            mfotl::Formula::Compare(left, order, right) => {
                self.term(left, now, values).compare(*order, self.term(right, now, values), NOWHERE)
            }
            &mfotl::Formula::Adjacent(direction, interval, ref inner) => {
                let time = self.vocabulary.time;
                let is_next = |then: &Term| {
                    self.vars.forall(time, NOWHERE, |other| {
                        let other = &Term::Key(other, 0);
                        !Formula::all([
                            before(direction, now, other),
                            before(direction, other, then),
                        ])
                    })
                };
                let in_time = |then: &Term| self.is_within(direction, interval, true, now, then);
                if !self.is_negated {
                    let also = |then: &Term| Formula::all([in_time(then), is_next(then)]);
                    return self.some(inner, true, None, values, &also);
                }
                // The search cannot derive that a nearest time point exists, since that takes
                // induction. So this form makes the negation state it.
                let is_on_the_way = |then| before(direction, now, &Term::Key(then, 0));
                let nearest_fits = self.vars.forall(time, NOWHERE, |it| {
                    let then = &Term::Key(it, 0);
                    let fits = Formula::all([in_time(then), self.at(inner, then, values)]);
                    Formula::all([is_on_the_way(it), is_next(then)]).implies(fits)
                });
                Formula::all([self.vars.exists(time, NOWHERE, is_on_the_way), nearest_fits])
            }
            &mfotl::Formula::Reach(direction, interval, ref sides) => {
                self.some(&sides[1], true, None, values, &|then| {
                    let on_the_way = |other: &Term| {
                        Formula::all([
                            !before(direction, other, now),
                            before(direction, other, then),
                        ])
                    };
                    let no_lapse = self
                        .signed(false, |it| it.some(&sides[0], false, None, values, &on_the_way));
                    Formula::all([self.is_within(direction, interval, false, now, then), no_lapse])
                })
            }
            mfotl::Formula::Not(inner) => self.signed(false, |it| it.at(inner, now, values)),
            mfotl::Formula::And(_) | mfotl::Formula::Exists(..) => {
                self.some(formula, true, Some(now), values, &|_| Formula::TRUE)
            }
        }
    }
}

/// A quantifier's body is written once for each way to choose the sources of its variables.
fn copies(formula: &mfotl::Formula) -> usize {
    match formula {
        mfotl::Formula::Not(inner) => copies(inner),
        mfotl::Formula::Exists(bindings, _) => combinations(bindings),
        _ => 1,
    }
}

fn combinations(bindings: &[Binding]) -> usize {
    bindings.iter().map(|it| choices(&it.sources).max(1)).fold(1, usize::saturating_mul)
}

fn choices(sources: &[Source]) -> usize {
    let of = |source: &Source| match source {
        Source::Through(_, own, then) => {
            choices(own).saturating_mul(choices(std::slice::from_ref(then)))
        }
        _ => 1,
    };
    sources.iter().map(of).fold(0, usize::saturating_add)
}

/// About how many atoms the translation has.
pub(super) fn size(formula: &mfotl::Formula, uses: &Uses) -> usize {
    let parts = uses.aggregations.iter().flat_map(|it| [atoms(&it.body), combinations(&it.items)]);
    parts.fold(atoms(formula), usize::saturating_add)
}

fn atoms(formula: &mfotl::Formula) -> usize {
    match formula {
        mfotl::Formula::Predicate(..) | mfotl::Formula::Compare(..) => 1,
        mfotl::Formula::Not(inner) | mfotl::Formula::Adjacent(_, _, inner) => atoms(inner),
        mfotl::Formula::And(parts) => parts.iter().map(atoms).fold(0, usize::saturating_add),
        mfotl::Formula::Exists(_, body) => atoms(body).saturating_mul(copies(formula)),
        mfotl::Formula::Reach(_, _, sides) => {
            atoms(&sides[0]).saturating_mul(copies(&sides[1])).saturating_add(atoms(&sides[1]))
        }
    }
}
