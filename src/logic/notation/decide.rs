//! Decides a FOL* file. It gives a smallest solution or a minimal core, and checks either.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::{FolAnswer, FolObject, FolValue, Problem, UnknownGoal};
use crate::base::budget::Budget;
use crate::base::suggest::nearest;
use crate::base::unknown::Undecided;
use crate::logic::fol::{Bindings, ClassId, FieldId, Key, Sort, Structure};
use crate::logic::solve::{self, Input, Query, Smallest};

impl Problem {
    /// Decides the formulas together with these goals, leaving out what the goals name in
    /// `without`.
    pub fn decide(&self, goals: &[&str], budget: &Budget) -> Result<FolAnswer, UnknownGoal> {
        let goals: Vec<_> = goals.iter().map(|name| self.goal(name)).try_collect()?;
        let aside: FxHashSet<_> =
            goals.iter().flat_map(|&it| &self.statements[it].without).collect();
        let places = (0..self.statements.len()).filter(|it| {
            goals.contains(it) || !(self.statements[*it].is_goal || aside.contains(it))
        });
        let answer = self.answer(&places.collect_vec(), budget);
        Ok(answer.unwrap_or_else(|why| FolAnswer::unknown(why, None)))
    }

    fn goal(&self, name: &str) -> Result<usize, UnknownGoal> {
        let wanted: String = name.trim_matches('"').nfc().collect();
        let place = self.statements.iter().position(|it| it.is_goal && it.name == wanted);
        place.ok_or_else(|| UnknownGoal {
            name: name.to_owned(),
            suggestion: nearest(&wanted, self.goals()).map(str::to_owned),
        })
    }

    fn answer(&self, places: &[usize], budget: &Budget) -> Result<FolAnswer, Undecided> {
        let formula_of = |place: usize| self.statements[place].formula.clone();
        let normal = places.iter().map(|&it| (it, formula_of(it).normal())).collect_vec();
        let inputs = normal.iter().map(|(label, formula)| Input { label: *label, formula });
        let (goals, rest): (Vec<_>, Vec<_>) =
            inputs.partition(|it| self.statements[it.label].is_goal);
        let theory = &rest.into_iter().collect();
        let query = Query { signature: &self.signature, goals, theory, is_left_out: &|_| false };
        let classes = (0..self.offsets.len()).map(ClassId::new).collect_vec();
        Ok(match solve::smallest(&query, [&classes, &[]], budget) {
            Smallest::Solution { mut structure, may_be_smaller } => {
                structure.forget_computed(&self.signature);
                for &place in places {
                    // The search for a smaller solution may have used up the time.
                    let budget = budget.again(budget.limits.bound);
                    let mut bindings = Bindings::new(&self.signature, &budget);
                    let holds = structure.holds(&self.statements[place].formula, &mut bindings);
                    holds
                        .ok_or_else(|| bindings.stop())?
                        .then_some(())
                        .ok_or(Undecided::Internal)?;
                }
                let present = classes.iter().flat_map(|&class| {
                    structure.objects(class).iter().map(move |key| (class, key))
                });
                let shown = |(class, key)| self.object(&structure, class, key);
                FolAnswer::Sat {
                    objects: present.sorted().map(shown).try_collect()?,
                    absent: structure.absent_with_values().sorted().map(shown).try_collect()?,
                    may_be_smaller,
                }
            }
            Smallest::Refuted(refutation) => {
                let core = solve::minimal_core(&query, refutation, |_| true, formula_of, budget)?;
                let names = core.labels.iter().map(|&it| self.statements[it].name.clone());
                FolAnswer::Unsat { core: names.collect(), may_be_smaller: core.may_be_smaller }
            }
            Smallest::Unknown { stop, none_up_to } => FolAnswer::unknown(stop.into(), none_up_to),
        })
    }

    fn object(
        &self,
        structure: &Structure,
        class: ClassId,
        key: &Key,
    ) -> Result<FolObject, Undecided> {
        let given = structure.fields(class, key);
        let fields = self.signature[class].fields.iter().enumerate().map(|(place, field)| {
            let value = given.iter().find(|it| it.0 == FieldId::new(place)).map_or(0, |it| it.1);
            let value = match field.sort {
                Sort::Boolean => FolValue::Boolean(value != 0),
                Sort::UpTo(most) if !(0..=most).contains(&value) => {
                    return Err(Undecided::Internal);
                }
                _ => FolValue::Integer(value + self.offsets[class.index()][place]),
            };
            Ok((field.name.clone(), value))
        });
        Ok(FolObject {
            class: self.signature[class].name.clone(),
            keys: key.to_vec(),
            fields: fields.try_collect()?,
        })
    }
}
