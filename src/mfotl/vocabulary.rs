//! The classes of FOL* that a question uses.
//!
//! Each predicate is a class keyed by a time point and the arguments, and one more class holds the time
//! points. A time point is its own time stamp, unless several may share a second.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::model::{Aggregation, Policy, PredicateId, Trace};
use super::signature::Signature;
use crate::logic::fol::{
    self, Class, ClassId, Field, FieldId, Formula, Lookup, Meaning, Origin, Sort, Structure, Term,
    Vars,
};

const NOWHERE: Origin = Origin::NONE;

pub(super) struct Vocabulary {
    pub signature: fol::Signature,
    /// The class of each predicate, in the order of the signature.
    pub events: Vec<ClassId>,
    pub time: ClassId,
    pub same_second: bool,
    /// Whether one event may give values to several variables. It may not in version 1 of the proofs.
    pub joins: bool,
    /// Whether a policy reads time stamps, so that it matters when a trace starts.
    pub reads_stamps: bool,
    pub quotients: BTreeMap<i64, ClassId>,
    /// By their addresses.
    aggregations: FxHashMap<usize, ClassId>,
}

impl Vocabulary {
    /// Each policy comes with a name for its computed classes.
    pub fn new(
        predicates: &Signature,
        policies: &[(String, &Policy)],
        same_second: bool,
        joins: bool,
    ) -> Self {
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
        let stamp = same_second.then(|| Field { name: "stamp".to_owned(), sort: Sort::Integer });
        let time = signature.add(Class::new(name, &["time"], Vec::from_iter(stamp)));
        let divisors = policies.iter().flat_map(|it| &it.1.uses.divisors).unique();
        let quotients = BTreeMap::from_iter(divisors.map(|&divisor| {
            let name = format!("Quotient_{divisor}").replace('-', "minus_");
            (
                divisor,
                signature.define(
                    name,
                    1,
                    Vars::default().fresh(),
                    Meaning::Quotient(divisor.into()),
                ),
            )
        }));
        let (reads_stamps, aggregations) =
            (policies.iter().any(|it| it.1.uses.stamps), FxHashMap::default());
        let mut vocabulary = Vocabulary {
            signature,
            events,
            time,
            same_second,
            joins,
            reads_stamps,
            quotients,
            aggregations,
        };
        for (name, policy) in policies {
            for (number, aggregation) in (1..).zip(&policy.uses.aggregations) {
                let class = vocabulary
                    .define(aggregation, &format!("{:?}_{name}_{number}", aggregation.operator));
                vocabulary.aggregations.insert(Arc::as_ptr(aggregation).addr(), class);
            }
        }
        vocabulary
    }

    pub fn class_of(&self, aggregation: &Arc<Aggregation>) -> ClassId {
        self.aggregations[&Arc::as_ptr(aggregation).addr()]
    }

    pub fn stamp(&self, point: &Term) -> Term {
        match self.same_second {
            true => {
                Term::Field(Lookup { class: self.time, key: vec![point.clone()] }, FieldId::new(0))
            }
            false => point.clone(),
        }
    }

    /// Each event of this class is at a time point.
    pub fn in_time(&self, class: ClassId) -> Formula {
        Vars::default().forall(class, NOWHERE, |event| {
            Formula::Present(Lookup { class: self.time, key: vec![Term::Key(event, 0)] }, NOWHERE)
        })
    }

    /// No time stamp is below 0.
    pub fn beginning(&self) -> Formula {
        Vars::default().forall(self.time, NOWHERE, |it| {
            Term::Constant(0).at_most(self.stamp(&Term::Key(it, 0)), NOWHERE)
        })
    }

    /// Time stamps never fall.
    pub fn in_order(&self) -> Formula {
        let vars = Vars::default();
        vars.forall(self.time, NOWHERE, |first| {
            vars.forall(self.time, NOWHERE, |second| {
                let [first, second] = [first, second].map(|it| Term::Key(it, 0));
                let rises = self.stamp(&first).at_most(self.stamp(&second), NOWHERE);
                first.less(second, NOWHERE).implies(rises)
            })
        })
    }

    /// The trace of a solution. It starts at 0, unless that could change the truth of a formula.
    pub fn trace(&self, solution: &Structure) -> Option<Trace> {
        let points = solution.objects(self.time).iter().sorted().collect_vec();
        let stamp = |point: &fol::Key| match self.same_second {
            true => solution.fields(self.time, point).first().map_or(0, |it| it.1),
            false => point[0],
        };
        let start = if self.reads_stamps { 0 } else { stamp(points.first()?) };
        let trace =
            points.iter().map(|&it| Some((stamp(it).checked_sub(start)?, Default::default())));
        let mut trace: Trace = trace.collect::<Option<_>>()?;
        for &class in &self.events {
            for key in solution.objects(class) {
                let place = points.binary_search_by_key(&key[0], |it| it[0]).ok()?;
                trace[place].1.insert((PredicateId::new(class.index()), key[1..].to_vec()));
            }
        }
        Some(trace).filter(|it| it.is_sorted_by_key(|it| it.0))
    }
}
