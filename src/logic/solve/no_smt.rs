//! Takes the place of `smt.rs` in a build without Z3, and turns down all work.

use super::problem::{Answer, Literal, Problem, Solver};
use crate::base::budget::{Budget, Stop};

pub(super) fn with_z3<T>(
    _: &Budget,
    _: impl FnOnce(&mut Z3) -> Result<T, Stop>,
) -> Result<T, Stop> {
    Err(Stop::NoZ3)
}

pub(super) use with_z3 as with_shared_z3;

pub(super) enum Z3 {}

impl Solver for Z3 {
    fn solve(&mut self, _: &Problem, _: &[Literal]) -> Result<Answer, Stop> {
        match *self {}
    }
}

impl Z3 {
    pub fn contradiction(&self, _: &Problem, _: &[Literal]) -> Result<Option<Vec<Literal>>, Stop> {
        match *self {}
    }
}

pub(crate) fn in_batch<T>(work: impl FnOnce() -> T) -> T {
    work()
}
