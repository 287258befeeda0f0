//! What a policy is about: the A of `A IMPLIES B`. If that never happens, the policy says nothing.

use crate::mfotl::model::{Formula, Variable};
use crate::mfotl::syntax::{Rule, Tree};

/// How many `IMPLIES` follow one another in a policy as it is written. Once resolved,
/// `A IMPLIES NOT B` and `NOT (A AND B)` look the same.
pub(super) fn implications(tree: &Tree) -> usize {
    fn chain(tree: &Tree) -> usize {
        match tree {
            Tree::Infix(operator, sides) if operator.as_rule() == Rule::implies => {
                1 + chain(&sides[1])
            }
            _ => 0,
        }
    }
    const SEEN_THROUGH: [Rule; 4] = [Rule::forall, Rule::always, Rule::past_always, Rule::define];
    match tree {
        Tree::Prefix(operator, operand) if SEEN_THROUGH.contains(&operator.as_rule()) => {
            implications(operand)
        }
        _ => chain(tree),
    }
}

/// The subject of each implication that is broken in this violation, also under `FORALL` and
/// `ALWAYS`, with the variables that it may hold.
pub(super) fn subjects(
    violation: &Formula,
    variables: &[Variable],
    written: usize,
) -> Option<Vec<(Vec<Variable>, Formula)>> {
    match violation {
        Formula::Exists(bindings, body) => {
            let all = variables.iter().copied().chain(bindings.iter().map(|it| it.variable));
            subjects(body, &Vec::from_iter(all), written)
        }
        Formula::Reach(_, _, sides) if matches!(&sides[0], Formula::And(none) if none.is_empty()) => {
            subjects(&sides[1], variables, written)
        }
        Formula::Not(policy) => {
            let Formula::And(parts) = &**policy else { return None };
            let each = parts.iter().map(|part| subjects(&!part.clone(), variables, 0));
            Some(each.collect::<Option<Vec<_>>>()?.concat()).filter(|all| !all.is_empty())
        }
        Formula::And(_) => {
            Some(vec![(variables.to_vec(), Formula::And(premises(violation, written)?))])
        }
        _ => None,
    }
}

/// The premises of a broken implication. If it is written without `IMPLIES`, they are the conjuncts
/// that are not negated.
fn premises(violation: &Formula, written: usize) -> Option<Vec<Formula>> {
    let Formula::And(parts) = violation else { return None };
    let (last, before) = parts.split_last()?;
    match written {
        0 => {
            let positive = parts.iter().filter(|it| !matches!(it, Formula::Not(_)));
            Some(Vec::from_iter(positive.cloned()))
                .filter(|it| (1..parts.len()).contains(&it.len()))
        }
        1 => Some(before.to_vec()),
        _ => Some([before, &premises(last, written - 1)?].concat()),
    }
}
