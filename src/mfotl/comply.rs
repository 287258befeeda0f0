//! Whether requirements ensure a property: a proof, or a smallest counterexample that is replayed.

use std::cell::Cell;
use std::time::Duration;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::evaluate::{Breach, Evaluator};
use super::model::{self as mfotl, Policy, Run, Strings, Trace, Type, Value};
use super::signature::Signature;
use super::vocabulary::Vocabulary;
use crate::base::budget::Budget;
use crate::base::unknown::Undecided;
use crate::logic::fol::{ClassId, Formula, Int, Structure};
use crate::logic::proof::{self, Checked, Document, Invalid, Lemmas, Proof};
use crate::logic::solve::{self, Answer, Input, Query, Refutation, Smallest, Theory};

/// The bound for the vacuity checks. The user's bound applies only to counterexamples.
const ROOM_TO_SEARCH: usize = 400;
/// The work for each of them, for each second of the time limit.
const WORK_A_SECOND: f64 = 5e4;

/// Ends the claim of a proof that allows several time points in a second.
const SAME_SECOND: &str = " same-second";

pub(crate) struct Question {
    pub signature: Signature,
    pub strings: Strings,
    pub requirements: Vec<Policy>,
    pub property: Policy,
    /// Whether several time points may have one time stamp.
    pub same_second: bool,
}

pub(crate) enum Compliance {
    Holds {
        /// The indices of some requirements that are enough to ensure the property.
        because: Vec<usize>,
        may_be_smaller: bool,
        vacuity: Option<Vacuity>,
        /// Set if a search for vacuity was cut short, and none was found.
        may_be_vacuous: bool,
        /// `None` if Z3 gave the verdict and the proof could not be finished in time.
        proof: Option<String>,
    },
    Violated {
        run: Run,
        breach: Breach,
        may_be_smaller: bool,
    },
    /// There is no counterexample of up to so many events.
    Unknown {
        why: Undecided,
        none_up_to: Option<usize>,
    },
}

/// Why a property holds vacuously, with the requirements that are to blame.
pub(crate) enum Vacuity {
    /// No trace with even one time point meets them.
    Contradiction(Vec<usize>),
    /// What stands before the property's `IMPLIES` never happens.
    NoSubject(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Premise {
    Goal,
    Requirement(usize),
    InTime(ClassId),
    Beginning,
    InOrder,
}

/// Requirements under which a goal cannot be reached.
struct Cause {
    requirements: Vec<usize>,
    may_be_smaller: bool,
    proof: Option<Proof<Premise>>,
}

struct Prover<'p> {
    question: &'p Question,
    vocabulary: Vocabulary,
}

impl Question {
    fn prover(&self, same_second: bool, joins: bool) -> Prover<'_> {
        let requirements = self.requirements.iter().map(|it| (it.word().replace('-', "_"), it));
        let policies = [("property".to_owned(), &self.property)].into_iter().chain(requirements);
        let vocabulary =
            Vocabulary::new(&self.signature, &policies.collect_vec(), same_second, joins);
        Prover { question: self, vocabulary }
    }

    pub fn decide(&self, budget: &Budget) -> Compliance {
        let prover = self.prover(self.same_second, true);
        let formulas = prover
            .premises()
            .map(|it| (it, prover.formula(it, &self.property.violation).normal()))
            .collect_vec();
        let theory =
            formulas.iter().map(|(label, formula)| Input { label: *label, formula }).collect();
        prover
            .decide(&theory, budget)
            .unwrap_or_else(|why| Compliance::Unknown { why, none_up_to: None })
    }

    /// Checks a proof, with the translation and the proof kernel but nothing of the search.
    pub fn verify(&self, document: &Document, timeout: Duration) -> Result<Checked, Invalid> {
        let (line, claim) = document.claim[0];
        // What holds with several time points in a second holds with one.
        let prover =
            self.prover(self.same_second || claim.ends_with(SAME_SECOND), document.version > 1);
        if format!("claim {claim}") != prover.claim() || document.claim.len() > 1 {
            let reason = format!("it is not `{}`", prover.claim());
            return Err(Invalid { step: None, line, reason });
        }
        let names: FxHashMap<_, _> = prover
            .premises()
            .chain([Premise::Goal, Premise::Beginning])
            .map(|it| (prover.name(it), it))
            .collect();
        document.check(&prover.vocabulary.signature, Lemmas::AskZ3 { timeout }, |name| {
            let premise = names.get(name).ok_or_else(|| format!("there is no input `{name}`"))?;
            Ok(prover.formula(*premise, &self.property.violation))
        })
    }
}

impl Policy {
    /// Its name as one word, for a proof and for the name of a file.
    pub fn word(&self) -> String {
        self.name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_")
    }
}

impl Prover<'_> {
    fn premises(&self) -> impl Iterator<Item = Premise> {
        let in_time = self.vocabulary.events.iter().copied().map(Premise::InTime);
        in_time
            .chain(self.vocabulary.reads_stamps.then_some(Premise::Beginning))
            .chain(self.vocabulary.same_second.then_some(Premise::InOrder))
            .chain((0..self.question.requirements.len()).map(Premise::Requirement))
    }

    fn formula(&self, premise: Premise, goal: &mfotl::Formula) -> Formula {
        match premise {
            Premise::Goal => self.vocabulary.somewhere(goal, true),
            Premise::Requirement(place) => {
                self.vocabulary.somewhere(&self.question.requirements[place].violation, false)
            }
            Premise::InTime(class) => self.vocabulary.in_time(class),
            Premise::Beginning => self.vocabulary.beginning(),
            Premise::InOrder => self.vocabulary.in_order(),
        }
    }

    fn claim(&self) -> String {
        let mode = if self.vocabulary.same_second { SAME_SECOND } else { "" };
        format!("claim holds {}{mode}", self.question.property.word())
    }

    fn name(&self, premise: Premise) -> String {
        match premise {
            Premise::Goal => "violation".to_owned(),
            Premise::Requirement(place) => {
                format!("requirement {}", self.question.requirements[place].word())
            }
            Premise::InTime(class) => format!("in-time {}", self.vocabulary.signature[class].name),
            Premise::Beginning => "beginning".to_owned(),
            Premise::InOrder => "in-order".to_owned(),
        }
    }

    /// Works with the query for a time point at which `goal` is true.
    fn with_query<T>(
        &self,
        theory: &Theory<Premise>,
        goal: &mfotl::Formula,
        work: impl FnOnce(&Query<Premise>) -> T,
    ) -> T {
        let formula = &self.formula(Premise::Goal, goal).normal();
        let is_left_out = &|_| false;
        let goals = vec![Input { label: Premise::Goal, formula }];
        work(&Query { signature: &self.vocabulary.signature, goals, theory, is_left_out })
    }

    fn decide(&self, theory: &Theory<Premise>, budget: &Budget) -> Result<Compliance, Undecided> {
        let (property, vocabulary) = (&self.question.property, &self.vocabulary);
        let counted = [&vocabulary.events[..], &[vocabulary.time]];
        let refutation = match self
            .with_query(theory, &property.violation, |it| solve::smallest(it, counted, budget))
        {
            Smallest::Solution { structure, may_be_smaller } => {
                return self.counterexample(&structure, may_be_smaller, &budget.again(0));
            }
            Smallest::Unknown { stop, none_up_to } => {
                return Ok(Compliance::Unknown { why: stop.into(), none_up_to });
            }
            Smallest::Refuted(refutation) => refutation,
        };
        let cause = self.cause(theory, &property.violation, refutation, budget)?;
        let is_cut_short = Cell::new(false);
        let ruled_out = |goal: &mfotl::Formula| {
            let aside = budget.aside(ROOM_TO_SEARCH, WORK_A_SECOND);
            let blamed = match self.with_query(theory, goal, |it| solve::solve(it, &aside)) {
                Ok(Answer::Refuted(it)) => self.cause(theory, goal, it, budget).ok(),
                Ok(Answer::Solution(_)) => return None,
                Err(_) => None,
            };
            is_cut_short.set(is_cut_short.get() || blamed.is_none());
            blamed.map(|it| it.requirements)
        };
        let vacuity = ruled_out(&mfotl::Formula::TRUE).map(Vacuity::Contradiction);
        let write = |proof| {
            let formula_of = |&it: &Premise| self.formula(it, &property.violation);
            let name_of = |&it: &Premise| self.name(it);
            proof::write(proof, &vocabulary.signature, &self.claim(), name_of, formula_of)
        };
        // A property that holds with no requirement is not vacuous on account of any requirement.
        let no_subject = || {
            let blamed = ruled_out(property.subject.as_ref()?)?;
            (blamed.is_empty() || !cause.requirements.is_empty())
                .then_some(Vacuity::NoSubject(blamed))
        };
        let vacuity = vacuity.or_else(no_subject);
        Ok(Compliance::Holds {
            may_be_vacuous: vacuity.is_none() && is_cut_short.get(),
            vacuity,
            proof: cause.proof.as_ref().map(write).transpose().map_err(|_| Undecided::Internal)?,
            because: cause.requirements,
            may_be_smaller: cause.may_be_smaller,
        })
    }

    /// Drops each requirement that is not needed, and has the kernel check what is left.
    fn cause(
        &self,
        theory: &Theory<Premise>,
        goal: &mfotl::Formula,
        refutation: Refutation<Premise>,
        budget: &Budget,
    ) -> Result<Cause, Undecided> {
        let place = |it| if let Premise::Requirement(place) = it { Some(place) } else { None };
        let core = self.with_query(theory, goal, |query| {
            let formula_of = |premise| self.formula(premise, goal);
            solve::minimal_core(query, refutation, |it| place(it).is_some(), formula_of, budget)
        })?;
        let requirements = core.labels.into_iter().filter_map(place).collect();
        Ok(Cause { requirements, may_be_smaller: core.may_be_smaller, proof: core.proof })
    }

    fn counterexample(
        &self,
        solution: &Structure,
        may_be_smaller: bool,
        budget: &Budget,
    ) -> Result<Compliance, Undecided> {
        let trace: Trace = self.vocabulary.trace(solution).ok_or(Undecided::Solver)?;
        let Question { signature, strings, requirements, property, .. } = self.question;
        let breach = |policy| {
            let breach = Evaluator { trace: &trace, budget }.breach(policy);
            breach.ok_or_else(|| budget.check().err().map_or(Undecided::Solver, Undecided::from))
        };
        for requirement in requirements {
            if breach(requirement)?.is_some() {
                return Err(Undecided::Internal);
            }
        }
        let Breach { point, time, values } = breach(property)?.ok_or(Undecided::Internal)?;
        // Strings that no policy names only have to differ from all others.
        let mut spare = (1..).map(|number| format!("s{number}")).filter(|text| !strings.has(text));
        let mut invented: FxHashMap<Int, String> = FxHashMap::default();
        let mut shown = |(number, kind): (Int, Type)| match (kind, strings.text(number)) {
            (Type::Int | Type::Float, _) => Value::Int(number),
            (Type::String, Some(text)) => Value::String(text.to_owned()),
            (Type::String, None) => Value::String(
                invented.entry(number).or_insert_with(|| spare.next().unwrap_or_default()).clone(),
            ),
        };
        let run = Vec::from_iter(trace.iter().map(|&(time, ref events)| {
            let events = events.iter().map(|(id, arguments)| {
                let predicate = &signature.predicates[id.index()];
                let arguments = arguments.iter().copied().zip(predicate.arguments.iter().copied());
                (predicate.name.clone(), arguments.map(&mut shown).collect())
            });
            (time, events.collect())
        }));
        let values = values.into_iter().map(|(name, value)| (name, shown(value))).collect();
        Ok(Compliance::Violated { run, breach: Breach { point, time, values }, may_be_smaller })
    }
}
