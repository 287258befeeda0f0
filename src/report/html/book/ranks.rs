//! What a rule overrides and what overrides it, told by groups where that is shorter.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Link, Linker};
use crate::base::wording::{count, list};
use crate::sleec::spec::{Group, Ranking, RuleId};

/// A larger group is told by its size. Its own entry has all its rules.
const MOST_MEMBERS: usize = 4;
/// In a long chain of priorities, full lists would grow with the square of its length.
const MOST_NAMED: usize = 40;

pub(super) struct Ranks<'r> {
    linker: &'r Linker<'r>,
    ranking: Ranking,
    /// The largest first.
    groups: Vec<&'r Group>,
}

impl<'r> Ranks<'r> {
    pub fn new(linker: &'r Linker<'r>) -> Self {
        let groups = linker.spec.groups.iter().sorted_by_key(|it| Reverse(it.rules.len()));
        Ranks { linker, ranking: Ranking::new(&linker.spec.priorities), groups: groups.collect() }
    }

    /// The rules below this one and those above it, directly or not.
    pub fn of(&self, rule: RuleId) -> [Vec<Link>; 2] {
        [self.ranking.below(rule), self.ranking.above(rule)].map(|it| self.by_groups(&it))
    }

    /// `rules` is sorted. A group stands for its rules only if all of them are there.
    fn by_groups(&self, rules: &[RuleId]) -> Vec<Link> {
        let (mut links, mut told) = (Vec::new(), FxHashSet::default());
        for group in &self.groups {
            if told.len() == rules.len() || links.len() == MOST_NAMED {
                break;
            }
            let is_within = group.rules.iter().all(|it| rules.binary_search(it).is_ok());
            if is_within && group.rules.iter().any(|it| !told.contains(it)) {
                told.extend(group.rules.iter().copied());
                links.push(self.group(group));
            }
        }
        let mut rest = rules.iter().filter(|it| !told.contains(it));
        links.extend(rest.by_ref().take(MOST_NAMED - links.len()).map(|&it| self.linker.rule(it)));
        match rest.count() {
            0 => {}
            more => links.push(Link::plain(format!("and {more} more, by the priorities below"))),
        }
        links
    }

    fn group(&self, group: &Group) -> Link {
        let detail = match group.rules.len() {
            size if size > MOST_MEMBERS => count(size, "rule"),
            _ => list(group.rules.iter().map(|&it| self.linker.english.rule_name(it)), "and"),
        };
        Link { text: format!("group {}", group.item.name), detail, ..self.linker.item(&group.item) }
    }
}
