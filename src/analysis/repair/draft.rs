//! A patch that has not been verified.

use super::edit::Edit;
use crate::sleec::spec::RuleId;

/// How much a patch changes, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    Condition,
    Priority,
    /// A whole condition, defeater or defeater's response is removed.
    Erasure,
    Deadline,
    NewRule,
    Until,
    Postponement,
    NewFallback,
    Removal,
}

#[derive(Clone)]
pub(super) struct Draft {
    pub extent: Extent,
    /// The rule that it changes, or the first of several. `None` if it only adds.
    pub rule: Option<RuleId>,
    pub edits: Vec<Edit>,
    pub summary: String,
    pub uses_own_syntax: bool,
}

impl Draft {
    pub fn new(extent: Extent, rule: Option<RuleId>, edit: Edit, summary: String) -> Draft {
        Draft { extent, rule, edits: vec![edit], summary, uses_own_syntax: false }
    }

    pub fn in_own_syntax(self) -> Draft {
        Draft { uses_own_syntax: true, ..self }
    }

    /// Combines two drafts, which must not touch the same text.
    pub fn with(mut self, other: Draft) -> Draft {
        self.edits.extend(other.edits);
        self.summary = format!("{} {}", self.summary, other.summary);
        self.uses_own_syntax |= other.uses_own_syntax;
        Draft { extent: self.extent.max(other.extent), ..self }
    }

    pub fn cost(&self) -> (Extent, usize, usize) {
        let size = |edit: &Edit| edit.text.len() + edit.span.range().len();
        (self.extent, self.edits.len(), self.edits.iter().map(size).sum())
    }
}
