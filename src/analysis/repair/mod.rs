//! Repairs for findings. Each is a patch to the text that has been read, and checked again wherever
//! it can make a difference. Nothing here does I/O.

mod avoid;
mod change;
mod concern;
mod condition;
mod draft;
mod edit;
mod fallback;
mod habit;
mod kept;
mod patch;
mod priority;
mod problem;
mod propose;
mod rank;
mod removal;
mod search;
mod side;
mod sleec;
mod trial;
mod verify;
mod weaken;
mod when;

use rayon::prelude::*;

pub(crate) use edit::{diff_lines, lines, read as read_patched};
pub(crate) use kept::Kept;
pub(crate) use patch::{Fix, Patch};
pub(crate) use problem::Problem;
pub(crate) use trial::Brief;

use search::Repairer;

/// The [work](crate::base::budget::Counts::work) for patches that nobody asked for, as in a report.
const WORK_UNASKED: u64 = 6_000_000;
const WORK_FOR_A_FINDING: u64 = WORK_UNASKED / 3;
/// The work is added up after so many findings, however many threads there are.
const FINDINGS_AT_ONCE: usize = 2;

/// A fix for each of these problems, on the current rayon pool.
pub(crate) fn fixes(brief: Brief, problems: Vec<Problem>) -> Vec<Fix> {
    let repairer = Repairer::new(brief);
    problems.into_par_iter().with_max_len(1).map(|it| repairer.fix(it, u64::MAX).0).collect()
}

/// Like [`fixes`], with a fixed amount of work. The problems that it does not suffice for are
/// [left out](Fix::is_left_out).
pub(crate) fn affordable_fixes(brief: Brief, problems: Vec<Problem>) -> Vec<Fix> {
    let (repairer, mut all, mut spent) = (Repairer::new(brief), Vec::new(), 0);
    for some in problems.chunks(FINDINGS_AT_ONCE) {
        let limit = if spent < WORK_UNASKED { WORK_FOR_A_FINDING } else { 0 };
        let each = some.par_iter().with_max_len(1).map(|it| repairer.fix(it.clone(), limit));
        for (fix, work) in each.collect::<Vec<_>>() {
            all.push(fix);
            spent += work;
        }
    }
    all
}

/// The patch with this id for one of these problems. No other is verified. If it is ruled out, the
/// error says by what.
pub(crate) fn find(brief: Brief, problems: &[Problem], id: &str) -> Option<Result<Patch, String>> {
    Repairer::new(brief).find(problems, id)
}
