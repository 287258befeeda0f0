//! From MFOTL to FOL*.
//!
//! Each predicate is a class keyed by a time and the arguments, and one more class holds the time
//! points. Stored proofs quote these formulas, so a change needs a new version of the proof format.

use super::model::{
    self as mfotl, Binding, Direction, Interval, PredicateId, Source, Trace, Variable,
};
use super::signature::Signature;
use crate::logic::fol::{self, Class, ClassId, Formula, Lookup, Origin, Structure, Term, Vars};

const NOWHERE: Origin = Origin::NONE;

pub(super) struct Vocabulary {
    pub signature: fol::Signature,
    /// The class of each predicate, in the order of the signature.
    pub events: Vec<ClassId>,
    pub time: ClassId,
}

impl Vocabulary {
    pub fn new(predicates: &Signature) -> Self {
        let mut signature = fol::Signature::default();
        let events = Vec::from_iter(predicates.predicates.iter().map(|predicate| {
            let names =
                Vec::from_iter((1..=predicate.arguments.len()).map(|it| format!("arg{it}")));
            let keys = Vec::from_iter(["time"].into_iter().chain(names.iter().map(String::as_str)));
            signature.add(Class::new(&predicate.name, &keys, Vec::new()))
        }));
        let mut name = "Time".to_owned();
        while predicates.find(&name).is_some() {
            name.push('_');
        }
        let time = signature.add(Class::new(name, &["time"], Vec::new()));
        Vocabulary { signature, events, time }
    }

    /// Each event of this class is at a time point.
    pub fn in_time(&self, class: ClassId) -> Formula {
        Vars::default().forall(class, NOWHERE, |event| {
            Formula::Present(Lookup { class: self.time, key: vec![Term::Key(event, 0)] }, NOWHERE)
        })
    }

    /// Says that a closed formula is true at some time point, or, if `truth` is false, at none.
    pub fn somewhere(&self, formula: &mfotl::Formula, truth: bool) -> Formula {
        let writer = Writer { vocabulary: self, vars: &Vars::default(), is_negated: false };
        writer.signed(truth, |it| it.some(formula, true, None, &Vec::new(), &|_| Formula::TRUE))
    }

    /// The trace of a solution, shifted to start at 0, which changes the truth of no formula.
    pub fn trace(&self, solution: &Structure) -> Option<Trace> {
        let times = solution.objects(self.time).iter().map(|key| key[0]);
        let start = times.clone().min()?;
        let mut trace: Trace = times
            .map(|time| Some((time.checked_sub(start)?, Default::default())))
            .collect::<Option<_>>()?;
        for &class in &self.events {
            for key in solution.objects(class) {
                trace
                    .get_mut(&key[0].checked_sub(start)?)?
                    .insert((PredicateId::new(class.index()), key[1..].to_vec()));
            }
        }
        Some(trace)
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
                .map(|(it, key)| term(it, &values).equal(key.clone(), NOWHERE));
            let holds =
                |&(part, truth): &(_, bool)| self.signed(truth, |it| it.at(part, time, &values));
            let parts = wanted.parts.iter().map(holds);
            return Formula::all(matched.chain([also(time)]).chain(parts));
        }
        let Binding { variable, sources, .. } = wanted.bindings.remove(0);
        let with = |value| {
            let values = [&values[..], &[(*variable, value)]].concat();
            self.find(wanted.clone(), Some(time), values, also)
        };
        self.some_value(sources, &values, &with)
    }

    fn some_value(
        &self,
        sources: &[Source],
        values: &Values,
        with: &dyn Fn(Term) -> Formula,
    ) -> Formula {
        Formula::any(sources.iter().map(|source| match source {
            Source::Term(value) => with(term(value, values)),
            Source::Through(variable, own, then) => self.some_value(own, values, &|value| {
                let values = [&values[..], &[(*variable, value)]].concat();
                self.some_value(std::slice::from_ref(then), &values, with)
            }),
            Source::Argument(predicate, place) => {
                let class = self.vocabulary.events[predicate.index()];
                self.vars.exists(class, NOWHERE, |event| with(Term::Key(event, *place as u32 + 1)))
            }
        }))
    }

    fn at(&self, formula: &mfotl::Formula, now: &Term, values: &Values) -> Formula {
        // Whether `near` lies on the way from now to `far`, in a direction.
        let before = |direction, near: &Term, far: &Term| match direction {
            Direction::Future => near.clone().less(far.clone(), NOWHERE),
            Direction::Past => far.clone().less(near.clone(), NOWHERE),
        };
        match formula {
            mfotl::Formula::Predicate(id, arguments) => {
                let key =
                    [now.clone()].into_iter().chain(arguments.iter().map(|it| term(it, values)));
                let class = self.vocabulary.events[id.index()];
                Formula::Present(Lookup { class, key: key.collect() }, NOWHERE)
            }
            mfotl::Formula::Compare(left, order, right) => {
                term(left, values).compare(*order, term(right, values), NOWHERE)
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
                let interval = Interval { from: interval.from.max(1), ..interval };
                let in_time = |then: &Term| is_within(direction, interval, now, then);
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
                    Formula::all([is_within(direction, interval, now, then), no_lapse])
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
        mfotl::Formula::Exists(bindings, _) => {
            bindings.iter().map(|it| choices(&it.sources).max(1)).fold(1, usize::saturating_mul)
        }
        _ => 1,
    }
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
pub(super) fn size(formula: &mfotl::Formula) -> usize {
    match formula {
        mfotl::Formula::Predicate(..) | mfotl::Formula::Compare(..) => 1,
        mfotl::Formula::Not(inner) | mfotl::Formula::Adjacent(_, _, inner) => size(inner),
        mfotl::Formula::And(parts) => parts.iter().map(size).fold(0, usize::saturating_add),
        mfotl::Formula::Exists(_, body) => size(body).saturating_mul(copies(formula)),
        mfotl::Formula::Reach(_, _, sides) => {
            size(&sides[0]).saturating_mul(copies(&sides[1])).saturating_add(size(&sides[1]))
        }
    }
}

fn is_within(direction: Direction, interval: Interval, now: &Term, then: &Term) -> Formula {
    let (earlier, later) = if direction == Direction::Future { (now, then) } else { (then, now) };
    let after = |seconds| earlier.clone() + Term::Constant(seconds);
    let in_time = interval.to.map(|to| later.clone().at_most(after(to), NOWHERE));
    Formula::all([after(interval.from).at_most(later.clone(), NOWHERE)].into_iter().chain(in_time))
}

fn term(written: &mfotl::Term, values: &Values) -> Term {
    match written {
        mfotl::Term::Number(number) | mfotl::Term::Text(number) => Term::Constant((*number).into()),
        mfotl::Term::Variable(variable) => {
            let bound = values.iter().rfind(|(it, _)| it == variable);
            bound.expect("a policy has no free variables").1.clone()
        }
        mfotl::Term::Sum(parts) => Term::Sum(parts.iter().map(|part| term(part, values)).collect()),
        mfotl::Term::Times(factor, inner) => {
            Term::Product(vec![Term::Constant((*factor).into()), term(inner, values)])
        }
    }
}
