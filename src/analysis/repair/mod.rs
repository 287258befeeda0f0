//! Repairs for findings. Each is a patch to the text that has been read and checked again in full.
//! Nothing here does I/O.

mod concern;
mod draft;
mod edit;
mod give_way;
mod problem;
mod removal;
mod search;
mod sleec;
mod verify;

use std::hash::BuildHasher;

use rayon::prelude::*;

pub(crate) use edit::{Edit, diff_lines};
pub(crate) use problem::Problem;

use crate::analysis::checks::{Check, Control, Findings, Settings};
use crate::sleec::spec::{Item, Spec};

/// The repairs for one finding.
pub(crate) struct Fix {
    pub problem: Problem,
    /// At most three, the smallest change first.
    pub patches: Vec<Patch>,
    /// If there is no patch, what stood in the way.
    pub obstacles: Vec<String>,
}

pub(crate) struct Patch {
    /// A hash of the whole text before and after, so that it cannot be applied to another text.
    pub id: String,
    /// What changes in behaviour, and above all what is newly allowed.
    pub summary: String,
    /// The edits, sorted and not overlapping.
    pub edits: Vec<Edit>,
    /// Whether it has a guard or an `until`, which only wfcheck reads.
    pub uses_own_syntax: bool,
}

impl Patch {
    fn new(before: &str, after: &str, summary: String, uses_own_syntax: bool) -> Patch {
        let hash = rustc_hash::FxBuildHasher.hash_one((before, after));
        let note = if uses_own_syntax { " Only wfcheck reads this syntax." } else { "" };
        Patch {
            id: format!("{:08x}", hash as u32 ^ (hash >> 32) as u32),
            summary: summary + note,
            edits: edit::between(before, after),
            uses_own_syntax,
        }
    }

    pub fn applied_to(&self, text: &str) -> String {
        edit::apply(text, &self.edits)
    }
}

impl Fix {
    pub fn check(&self) -> Check {
        self.problem.check()
    }

    pub fn items<'s>(&self, spec: &'s Spec) -> Vec<&'s Item> {
        self.problem.items(spec)
    }
}

/// How many problems to repair unasked, as in a report or an editor. Each repair takes several
/// checks of the whole file.
pub(crate) fn affordable(spec: &Spec) -> usize {
    const PROBLEMS_TIMES_RULES: usize = 4000;
    PROBLEMS_TIMES_RULES / spec.rules.len().max(1)
}

/// A fix for each of these problems, on the current rayon pool. `findings` must come from all five
/// checks.
pub(crate) fn fixes(
    spec: &Spec,
    findings: &Findings,
    problems: Vec<Problem>,
    settings: &Settings,
    control: Control,
) -> Vec<Fix> {
    let repairer = search::Repairer::new(spec, findings, settings, control.cancelled);
    let fix = |problem| {
        let fix = repairer.fix(problem);
        (control.progress)(1);
        fix
    };
    problems.into_par_iter().with_max_len(1).map(fix).collect()
}
