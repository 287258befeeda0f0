//! Verified patches, and their ids.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::edit::{self, Edit};
use super::problem::Problem;

/// The repairs for one finding.
pub(crate) struct Fix {
    pub problem: Problem,
    /// The best first.
    pub patches: Vec<Patch>,
    /// Whether the first two are the two ways round of a conflict, between which people must choose.
    pub is_choice: bool,
    /// If there is no patch, all that stood in the way.
    pub obstacles: Vec<String>,
    /// The scenarios and protected rules that stood in the way of some patch.
    pub ruled_out: Vec<String>,
    /// Whether the search for its patches was given up for lack of work.
    pub is_left_out: bool,
}

pub(crate) struct Patch {
    pub id: String,
    /// What changes in behaviour, and above all what is newly allowed.
    pub summary: String,
    /// The edits, sorted and not overlapping.
    pub edits: Vec<Edit>,
    /// Whether it has syntax that LEGOS-SLEEC lacks, such as a guard or a priority.
    pub uses_own_syntax: bool,
    /// The rule that it changes, or that gives way.
    #[cfg(feature = "workbench")]
    pub rule: Option<crate::sleec::spec::RuleId>,
}

impl Fix {
    pub(super) fn without_patches(problem: Problem) -> Fix {
        let (patches, obstacles, ruled_out) = Default::default();
        Fix { problem, patches, is_choice: false, obstacles, ruled_out, is_left_out: false }
    }
}

impl Patch {
    pub fn applied_to(&self, text: &str) -> String {
        edit::apply(text, &self.edits)
    }
}

/// Makes the ids for one text. An id has two halves, and both depend on the whole text. The first
/// tells which draft a patch grew from, so that only that draft need be verified. The second depends
/// on the whole patched text, so that an id never writes anything but what was shown.
pub(super) struct Ids(u64);

impl Ids {
    pub fn new(text: &str) -> Self {
        Ids(FxBuildHasher.hash_one(text))
    }

    pub fn first_half(&self, draft: &[Edit]) -> String {
        half(FxBuildHasher.hash_one((self.0, draft)))
    }

    pub fn whole(&self, draft: &[Edit], patched: &str) -> String {
        self.first_half(draft) + &half(FxBuildHasher.hash_one((self.0, patched)))
    }
}

fn half(hash: u64) -> String {
    format!("{:04x}", (hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u16)
}
