//! Which item of one version stands for which of the other. No verdict rests on this: it serves to
//! tell the reader what became of each item.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::renaming::{Renaming, Sort};
use super::{Side, sides};
use crate::sleec::spec::RuleId;

/// The items of one sort, by their places in their files.
pub(crate) struct Partners {
    partners: [Vec<Option<usize>>; 2],
    texts: [Vec<usize>; 2],
}

impl Partners {
    /// Each item has its name, and a number that it shares with the items that say the same.
    ///
    /// Items are paired as the user renamed them. The rest are paired if name and text agree, then
    /// if the text does, as when rules were numbered anew, and then if the name does.
    pub(super) fn new(sort: Sort, items: [Vec<(&str, usize)>; 2], renaming: &Renaming) -> Self {
        let mut partners = items.each_ref().map(|it| vec![None; it.len()]);
        let rounds = [(true, true), (true, false), (true, true), (false, true), (true, false)];
        for (round, (by_name, by_text)) in rounds.into_iter().enumerate() {
            let mut waiting: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
            for (new, &(name, text)) in items[1].iter().enumerate() {
                let key = (by_name.then_some(name), by_text.then_some(text));
                waiting.entry(key).or_default().extend(partners[1][new].is_none().then_some(new));
            }
            for (old, &(name, text)) in items[0].iter().enumerate() {
                let name = if round < 2 { renaming.given(sort, name) } else { Some(name) };
                let key = (name.filter(|_| by_name), by_text.then_some(text));
                if partners[0][old].is_none()
                    && let Some(new) = waiting.get_mut(&key).and_then(VecDeque::pop_front)
                {
                    (partners[0][old], partners[1][new]) = (Some(new), Some(old));
                }
            }
        }
        Partners { partners, texts: items.map(|all| all.iter().map(|it| it.1).collect()) }
    }

    /// The place in the other file of an item of this side.
    pub fn of(&self, side: Side, place: usize) -> Option<usize> {
        side.of(self.partners.each_ref())[place]
    }

    pub fn of_rule(&self, side: Side, rule: RuleId) -> Option<RuleId> {
        self.of(side, rule.index()).map(RuleId::new)
    }

    /// The old and the new place of each item: in the order of the new file, then those that went.
    pub fn all(&self) -> Vec<[Option<usize>; 2]> {
        let [old, new] =
            sides(|side| side.of(self.partners.each_ref()).iter().copied().enumerate());
        let gone = old.filter(|it| it.1.is_none()).map(|(old, _)| [Some(old), None]);
        new.map(|(new, old)| [old, Some(new)]).chain(gone).collect_vec()
    }

    /// Whether both files have the item, and it says the same in both.
    pub fn is_same(&self, pair: [Option<usize>; 2]) -> bool {
        matches!(pair, [Some(old), Some(new)] if self.texts[0][old] == self.texts[1][new])
    }
}
