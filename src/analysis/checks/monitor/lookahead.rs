//! All that the monitor works out from the rules alone, and learns of their game as runs go on.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cures::Cures;
use super::part::Part;
use crate::analysis::checks::automaton::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::realizability::LARGEST_PART;
use crate::analysis::checks::relevance::Relevance;
use crate::analysis::checks::settings::Allowance;
use crate::base::unknown::Undecided;
use crate::sleec::monitor::live::Follower;

/// The least work that one question may take. It is more where the start took over a quarter of that.
const WORK_FOR_A_QUESTION: usize = 8_000_000;

pub(super) struct Lookahead<'a> {
    pub follower: &'a Follower<'a>,
    pub cures: Cures<'a>,
    /// Unless it is `Ok(true)`, there are no parts.
    pub is_realizable: Result<bool, Undecided>,
    pub parts: Vec<Part<'a>>,
    /// A rule or a relation that is in no part can always be obeyed at the last moment.
    pub part_of: FxHashMap<Link, usize>,
    work: &'a Work<'a>,
    work_for_a_question: usize,
}

impl<'a> Lookahead<'a> {
    pub fn new(
        engine: &'a Engine,
        follower: &'a Follower<'a>,
        relevance: &Relevance,
        (work, allowance): (&'a Work<'a>, Allowance),
    ) -> Self {
        work.renew(WORK_FOR_A_QUESTION);
        let cures = Cures::new(engine, follower, work);
        let all = relevance.parts(&engine.spec.rule_ids().collect_vec());
        let (mut parts, mut is_realizable) = (Vec::new(), Ok(true));
        let (mut left, mut most) = (allowance.for_a_file, 0);
        for rules in all.into_iter().sorted_by_key(Vec::len) {
            work.renew(left.min(allowance.for_a_part));
            let part = match rules.len() <= LARGEST_PART {
                true => Part::new(engine, rules, (follower, relevance), work),
                false => Err(Undecided::Bound),
            };
            (left, most) = (left.saturating_sub(work.spent()), most.max(work.spent()));
            match part {
                Ok(Some(part)) => parts.push(part),
                other => {
                    (is_realizable, parts) = (other.map(|_| false), Vec::new());
                    break;
                }
            }
        }
        let links = parts
            .iter()
            .zip(0..)
            .flat_map(|(part, place)| part.links.iter().map(move |&it| (it, place)));
        Lookahead {
            follower,
            cures,
            is_realizable,
            part_of: links.collect(),
            parts,
            work,
            work_for_a_question: WORK_FOR_A_QUESTION.max(4 * most),
        }
    }

    /// Grants the work for a further question.
    pub fn renew(&mut self) {
        if self.work.spent() > 0 {
            self.parts.iter_mut().for_each(Part::tidy);
        }
        self.work.renew(self.work_for_a_question);
    }
}
