//! Finds the fewest links to give up, such that each of some sets loses one: a least hitting set.

use crate::analysis::checks::graph::Link;

/// After so many tries to do without a further link, one more is given up.
const MOST_TRIES: usize = 10_000;

#[derive(Default)]
pub(super) struct Excuses {
    sets: Vec<Vec<Link>>,
    fewest: Vec<Link>,
}

impl Excuses {
    /// Adds a set that has none of the links given up so far. Its first link is the first to go.
    pub fn with_one_of(&mut self, set: Vec<Link>) -> &[Link] {
        let (first, mut others) = (set[0], Vec::new());
        let overlaps = self.sets.iter().flatten().any(|it| set.contains(it));
        self.sets.push(set);
        if overlaps && self.hits_all(&mut others, &mut { MOST_TRIES }) {
            self.fewest = others;
        } else {
            self.fewest.push(first);
        }
        &self.fewest
    }

    /// Adds links until each set has one, but takes no more than before.
    fn hits_all(&self, chosen: &mut Vec<Link>, tries: &mut usize) -> bool {
        let is_missed = |set: &&Vec<Link>| !set.iter().any(|it| chosen.contains(it));
        let Some(missed) = self.sets.iter().find(is_missed) else { return true };
        for &link in missed {
            if chosen.len() == self.fewest.len() || *tries == 0 {
                break;
            }
            *tries -= 1;
            chosen.push(link);
            if self.hits_all(chosen, tries) {
                return true;
            }
            chosen.pop();
        }
        false
    }
}
