//! What a policy is about: the A of `A IMPLIES B`. If that never happens, the policy says nothing.

use crate::mfotl::model::{Formula, Variable};
use crate::mfotl::syntax::{Rule, Tree};

/// Once resolved, `A IMPLIES NOT B` and `NOT (A AND B)` look the same.
pub(super) fn is_implication(tree: &Tree) -> bool {
    match tree {
        Tree::Operand(_) => false,
        Tree::Prefix(operator, operand) => {
            matches!(
                operator.as_rule(),
                Rule::forall | Rule::always | Rule::past_always | Rule::define
            ) && is_implication(operand)
        }
        Tree::Infix(operator, _) => operator.as_rule() == Rule::implies,
    }
}

/// The subject of each implication that is broken in this violation, also under `FORALL` and
/// `ALWAYS`, with the variables that it may hold.
pub(super) fn subjects(
    violation: &Formula,
    variables: &[Variable],
    is_implication: bool,
) -> Option<Vec<(Vec<Variable>, Formula)>> {
    match violation {
        Formula::Exists(bindings, body) => {
            let all = variables.iter().copied().chain(bindings.iter().map(|it| it.variable));
            subjects(body, &Vec::from_iter(all), is_implication)
        }
        Formula::Reach(_, _, sides) if matches!(&sides[0], Formula::And(none) if none.is_empty()) => {
            subjects(&sides[1], variables, is_implication)
        }
        Formula::Not(policy) => {
            let Formula::And(parts) = &**policy else { return None };
            let each = parts.iter().map(|part| subjects(&!part.clone(), variables, false));
            Some(each.collect::<Option<Vec<_>>>()?.concat()).filter(|all| !all.is_empty())
        }
        Formula::And(_) => {
            Some(vec![(variables.to_vec(), Formula::And(premises(violation, is_implication)?))])
        }
        _ => None,
    }
}

/// All the parts of a broken implication but its conclusion.
fn premises(violation: &Formula, is_implication: bool) -> Option<Vec<Formula>> {
    let Formula::And(parts) = violation else { return None };
    let (last, before) = parts.split_last()?;
    let is_negative = |part: &Formula| matches!(part, Formula::Not(_));
    match premises(last, false) {
        Some(further) => Some([before, &further].concat()),
        None if is_implication => Some(before.to_vec()),
        None => {
            let positive = Vec::from_iter(parts.iter().filter(|it| !is_negative(it)).cloned());
            (!positive.is_empty() && positive.len() < parts.len()).then_some(positive)
        }
    }
}
