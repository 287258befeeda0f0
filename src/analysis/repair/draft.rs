//! A patch that has not been verified.

use super::edit::Edit;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::RuleId;

/// What a patch does. Where two patches do not compare by what they allow, the earlier kind is the
/// better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// It keeps the system out of a conflict.
    Guard,
    Priority,
    /// A condition or a defeater is added, widened or narrowed.
    Condition,
    /// A whole condition, defeater or defeater's response is removed.
    Erasure,
    Deadline,
    NewRule,
    /// An `otherwise` with an event that the file already escalates by.
    Fallback,
    /// A demand with no deadline gets one, and is tried again whenever it gives way.
    Retry,
    Until,
    NewFallback,
    /// The same event is accepted at any later time.
    Postponement,
    Removal,
}

#[derive(Clone)]
pub(super) struct Draft {
    pub kind: Kind,
    /// The rule that it changes or that gives way, or the first of several. `None` if it only adds.
    pub rule: Option<RuleId>,
    /// The rules to which that one gives way.
    pub winners: Vec<RuleId>,
    pub edits: Vec<Edit>,
    pub summary: String,
    pub uses_own_syntax: bool,
    /// Whether its form alone shows that whatever obeyed the rule still does.
    pub only_relaxes: bool,
    pub lifts_a_prohibition: bool,
    /// A draft that is easier to read, and takes its place if the two turn out to say the same.
    pub plainer: Option<Box<Draft>>,
}

impl Draft {
    pub fn new(kind: Kind, rule: Option<RuleId>, edits: Vec<Edit>, summary: String) -> Draft {
        Draft {
            kind,
            rule,
            winners: Vec::new(),
            edits,
            summary,
            uses_own_syntax: false,
            only_relaxes: false,
            lifts_a_prohibition: false,
            plainer: None,
        }
    }

    /// A draft by which a rule asks less of one duty.
    pub fn relaxing(
        kind: Kind,
        (rule, duty): (RuleId, &Obligation),
        edits: Vec<Edit>,
        summary: String,
    ) -> Draft {
        let draft = Draft::new(kind, Some(rule), edits, summary);
        Draft { only_relaxes: true, lifts_a_prohibition: !duty.is_demand(), ..draft }
    }

    pub fn in_own_syntax(self, is_own: bool) -> Draft {
        Draft { uses_own_syntax: self.uses_own_syntax || is_own, ..self }
    }

    /// Says what this draft and then another do. The edits stay this one's.
    pub fn followed_by(self, other: &Draft) -> Draft {
        Draft {
            summary: format!("{} {}", self.summary, other.summary),
            uses_own_syntax: self.uses_own_syntax || other.uses_own_syntax,
            only_relaxes: self.only_relaxes && other.only_relaxes,
            lifts_a_prohibition: self.lifts_a_prohibition || other.lifts_a_prohibition,
            ..self
        }
    }

    /// The lowest is the best. An exception for a purpose's case comes before one for a rule's.
    pub fn cost(&self) -> (bool, Kind, bool, usize) {
        let size = |edit: &Edit| edit.text.len() + edit.span.range().len();
        (
            self.lifts_a_prohibition,
            self.kind,
            !self.winners.is_empty(),
            self.edits.iter().map(size).sum(),
        )
    }
}
