//! What priorities add to the checks: whether one ever matters, and whether a rule matters through one.

use itertools::Itertools;
use rayon::prelude::*;

use super::engine::{Engine, with_engine};
use super::graph::Link;
use super::question::{Goal, Scope};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::unknown::Undecided;
use crate::sleec::spec::{Ranking, RuleId, Spec};

impl Engine<'_> {
    /// Whether some trace reaches a goal. A "no" has been made sure of.
    pub(super) fn is_reachable(&self, goal: Goal, scope: Scope) -> Result<bool, Undecided> {
        match self.refute(goal, scope)? {
            None => Ok(true),
            Some(it) => self.make_sure(&it, |premise| self.formula(premise, goal)).map(|()| false),
        }
    }

    /// A warning for each priority by which no rule gives way in any trace that obeys all rules, and
    /// for each `if overridden` of a rule that cannot give way.
    pub(super) fn idle_priorities(&self) -> Vec<Diagnostic> {
        let (spec, ranking) = (self.spec, Ranking::new(&self.spec.priorities));
        let warning = |place: usize| {
            let [above, below] = ranking.sides(place);
            let opposed = below.iter().filter_map(|&lower| {
                let higher = spec[lower].norm.obstacles().map(|it| it.rule);
                let higher =
                    higher.filter(|it| above.binary_search(it).is_ok()).unique().collect_vec();
                (!higher.is_empty()).then_some((lower, higher))
            });
            let mut help = "no duty of the higher rules can stand in the way of the lower ones; check the names, or remove it";
            for (lower, higher) in opposed {
                let is_used = self.is_reachable(Goal::Block(lower, &higher), Scope::ALL);
                (is_used == Ok(false)).then_some(())?;
                help = "where all rules are obeyed, these never stand in one another's way; check their conditions, or remove it";
            }
            if below
                .iter()
                .any(|&it| spec.hands_over_to(it, &above, &self.formulas.translation.ties))
            {
                help = "a duty with `otherwise` hands over and does not give way; write `if overridden then …` in its place";
            }
            let message = "this priority never matters: no rule ever gives way because of it";
            Some(
                Diagnostic::new(Code::IdlePriority, spec.priorities[place].span, message)
                    .with_help(help),
            )
        };
        let places = (0..spec.priorities.len()).into_par_iter();
        let mut warnings: Vec<_> =
            places.filter_map(|it| self.stopwatches.time(None, || warning(it))).collect();
        // Where a priority above such a rule never matters, that warning has said it.
        let is_lowest = |&rule: &RuleId| {
            ranking.above(rule).is_empty() || !spec[rule].norm.may_give_way() && warnings.is_empty()
        };
        let unused = spec
            .rule_ids()
            .filter(|&it| spec[it].if_overridden.is_some())
            .filter(is_lowest)
            .collect_vec();
        warnings.extend(unused.iter().flat_map(|&it| &spec[it].if_overridden).map(|it| {
            let message =
                "this never applies: no rule that overrides this one can stand in its way";
            Diagnostic::new(Code::IdlePriority, it.span, message)
                .with_help("say which rule wins, as in `R2 overrides R1`, or remove it")
        }));
        warnings
    }

    /// Whether another rule would ask something else if this one were taken out of the file.
    pub(super) fn matters_to_lower_rules(&self, rule: RuleId) -> Result<bool, Undecided> {
        let lower = Ranking::new(&self.spec.priorities).below(rule);
        if lower.iter().all(|&it| !self.spec[it].norm.may_give_way()) {
            return Ok(false);
        }
        let both = with_copies_that_ignore(self.spec, rule)?;
        let copy_of = |it: RuleId| RuleId::new(self.spec.rules.len() + it.index());
        with_engine(&both, &self.settings, self.control, |engine| {
            let changed = lower.iter().filter(|&&it| self.spec[it].norm.may_give_way());
            let mut outcome = Ok(false);
            for (one, other) in changed.flat_map(|&it| [(copy_of(it), it), (it, copy_of(it))]) {
                match engine.is_reachable(Goal::Disobey(Link::Rule(one)), Scope::Rules(&[other])) {
                    Ok(true) => return Ok(true),
                    Ok(false) => {}
                    Err(why) => outcome = Err(why),
                }
            }
            outcome
        })
    }
}

/// The rules, and then each again as it would be if one of them were in no priority.
fn with_copies_that_ignore(spec: &Spec, rule: RuleId) -> Result<Spec, Undecided> {
    let mut both = spec.clone();
    let names = both.priorities.iter_mut().flat_map(|it| it.higher.iter_mut().chain(&mut it.lower));
    names.for_each(|it| it.rules.retain(|&other| other != rule));
    both.settle_priorities().map_err(|_| Undecided::Internal)?;
    let copies = both.rules.iter().map(|it| {
        it.with_duties(|duty| {
            duty.obstacles
                .iter_mut()
                .for_each(|it| it.rule = RuleId::new(spec.rules.len() + it.rule.index()));
        })
    });
    both.rules = spec.rules.iter().cloned().chain(copies).collect();
    Ok(both)
}
