//! Shrinks a refutation to a minimal unsatisfiable core, and has the proof kernel check it.

use std::hash::Hash;

use itertools::Itertools;

use super::{Answer, Input, Query, Refutation, solve};
use crate::base::budget::Budget;
use crate::base::unknown::Undecided;
use crate::logic::fol::Formula;
use crate::logic::proof::Proof;

/// The bound for the searches that shrink a core. The user's bound applies only to solutions.
const ROOM_TO_SEARCH: usize = 400;
/// For all those searches together.
const WORK_A_SECOND: f64 = 1e5;

pub(crate) struct Core<L> {
    /// The optional inputs that are needed, sorted.
    pub labels: Vec<L>,
    /// Set if a limit was reached before each input was shown to be needed.
    pub may_be_smaller: bool,
    /// `None` if Z3 gave the verdict and the proof could not be finished.
    pub proof: Option<Proof<L>>,
}

/// Drops each optional input that is not needed, the last first. `formula_of` gives an input as it
/// was before it was brought to normal form.
pub(crate) fn minimal_core<L: Copy + Ord + Hash + Send + Sync>(
    query: &Query<L>,
    mut refutation: Refutation<L>,
    is_optional: impl Fn(L) -> bool + Sync,
    formula_of: impl Fn(L) -> Formula,
    budget: &Budget,
) -> Result<Core<L>, Undecided> {
    let used = |refutation: &Refutation<L>| {
        refutation.core().filter(|&it| is_optional(it)).sorted().collect_vec()
    };
    let (aside, mut may_be_smaller) = (budget.aside(ROOM_TO_SEARCH, WORK_A_SECOND), false);
    for dropped in used(&refutation).into_iter().rev() {
        let mut rest = used(&refutation);
        let Ok(place) = rest.binary_search(&dropped) else { continue };
        rest.remove(place);
        let is_dropped = |it| is_optional(it) && rest.binary_search(&it).is_err();
        let goals = query.goals.iter().filter(|it| !is_dropped(it.label));
        let smaller = Query {
            goals: goals.map(|it| Input { label: it.label, formula: it.formula }).collect(),
            is_left_out: &|it| is_dropped(it) || (query.is_left_out)(it),
            ..*query
        };
        match solve(&smaller, &aside) {
            Ok(Answer::Refuted(smaller)) => refutation = smaller,
            Ok(Answer::Solution(_)) => {}
            Err(_) => may_be_smaller = true,
        }
    }
    let certified =
        refutation.certify(query.signature, formula_of, &budget.again(ROOM_TO_SEARCH))?;
    let proof = certified.map(|it| it.proof);
    Ok(Core { labels: used(&refutation), may_be_smaller, proof })
}
