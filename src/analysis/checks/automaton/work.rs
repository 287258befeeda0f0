//! A limit on work that, unlike a time limit, strikes at the same place in every run.

use std::cell::Cell;

use crate::base::budget::Budget;
use crate::base::unknown::Undecided;

/// The clock is read once in so many units.
const UNITS_PER_LOOK: usize = 1 << 12;

/// A unit is about one step of an operation on decision diagrams.
pub(crate) struct Work<'w> {
    budget: Budget<'w>,
    limit: Cell<usize>,
    spent: Cell<usize>,
    stopped: Cell<Option<Undecided>>,
}

impl<'w> Work<'w> {
    pub fn new(limit: usize, budget: Budget<'w>) -> Self {
        let stopped = Cell::new(budget.check().err().map(Undecided::from));
        Work { budget, limit: Cell::new(limit), spent: Cell::new(0), stopped }
    }

    /// Starts again with this limit. Diagrams on which the old one struck must not be used any more.
    pub fn renew(&self, limit: usize) {
        self.limit.set(limit);
        self.spent.set(0);
        self.stopped.set(None);
    }

    /// Once this fails it fails until it is renewed.
    pub fn spend(&self, units: usize) -> Result<(), Undecided> {
        let before = self.spent.replace(self.spent.get().saturating_add(units));
        if self.stopped.get().is_none() {
            if self.spent.get() > self.limit.get() {
                self.stopped.set(Some(Undecided::Bound));
            } else if before / UNITS_PER_LOOK != self.spent.get() / UNITS_PER_LOOK {
                self.stopped.set(self.budget.check().err().map(Undecided::from));
            }
        }
        self.check()
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    /// Operations on decision diagrams give nonsense after the limit, so call this before trusting
    /// anything that came of them.
    pub fn check(&self) -> Result<(), Undecided> {
        self.stopped.get().map_or(Ok(()), Err)
    }
}

impl Drop for Work<'_> {
    fn drop(&mut self) {
        self.budget.effort.count_steps(self.spent().min(self.limit.get()));
    }
}
