//! The wire types. Scripts and callers of the library rely on every name here.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

pub use crate::analysis::checks::Basis;
use crate::analysis::checks::Check;
pub use crate::analysis::explain::Gap;
pub use crate::base::unknown::Reason;

/// What the checks found in one specification.
///
/// It serialises to the `results`, `conflicts` and `realizability` of a file in `wfcheck --format json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// One for each check that was asked and each of its subjects, in file order within a check.
    pub results: Vec<CheckResult>,
    /// The situational conflicts.
    pub conflicts: Vec<Conflict>,
    /// Whether the system can always obey. It goes with the situational check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub realizability: Option<super::Realizability>,
    /// Each item that has a source or an owner, in file order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributions: Vec<Attribution>,
    /// The warnings that took a solver to find. In JSON they are among the file's `diagnostics`.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    /// The results whose verdict is [`Verdict::Issue`], and that no comment allows.
    pub fn issues(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| result.verdict == Verdict::Issue && !result.allowed)
    }

    /// Whether there is no such issue, and no verdict is unknown.
    pub fn is_clean(&self) -> bool {
        self.results.iter().all(|result| result.verdict == Verdict::Ok || result.allowed)
    }
}

/// The verdict of one check on one rule, concern or purpose, with its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckResult {
    /// What was asked.
    pub check: Check,
    /// The subject's name, which other items may share.
    pub name: String,
    /// The line of that name, counted from 1.
    pub line: usize,
    /// Where it comes from, by its `wfcheck: source` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// Who answers for it, by its `wfcheck: owner` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<String>,
    /// The answer.
    pub verdict: Verdict,
    /// What the verdict rests on, unless it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// Why the verdict is unknown, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// Set if the verdict is unknown because an answer failed its check: a fault in wfcheck.
    #[serde(skip_serializing_if = "Not::not")]
    pub internal_fault: bool,
    /// Set if a `wfcheck: allow` comment accepts it.
    #[serde(skip_serializing_if = "Not::not")]
    pub allowed: bool,
    /// What that comment says after its brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_reason: Option<String>,
    /// A sentence or two for a person, with a cause or a raised concern. The wording may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For a verdict that rests on there being no trace, a minimal cause: other rules and relations
    /// that give the verdict without the rest. It may be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<Vec<CausePart>>,
    /// Set if a limit struck before the cause was shown to be minimal. It is still a cause.
    #[serde(skip_serializing_if = "Not::not")]
    pub may_be_smaller: bool,
    /// With a cause, the clauses that its proof uses, in file order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub involved: Vec<Clause>,
    /// The trace that shows a concern, and on request the one behind any verdict that a trace
    /// settles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Vec<State>>,
    /// If more than one was asked for and found: all the traces, of which `trace` is the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Vec<State>>,
    /// For a raised concern, why the rules let it happen: at most three reasons, the best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near_misses: Vec<NearMiss>,
}

/// A clause of the file that takes part in a proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Clause {
    /// The name of its rule, concern or purpose. A relation has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What it does there.
    pub role: Role,
    /// A few words to set beside it. The wording may change.
    pub label: &'static str,
    /// The clause as it is written.
    pub text: String,
    /// Where it starts, counted from 1.
    pub line: usize,
    /// In Unicode scalar values, counted from 1.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The column after its last character.
    pub end_column: usize,
}

/// What a [`Clause`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The event of a trigger.
    Trigger,
    /// An atom of a trigger's or a relation's condition.
    Condition,
    /// An atom of a defeater's condition.
    Defeater,
    /// An event that is to happen.
    Demand,
    /// An event that is not to happen.
    Prohibition,
    /// A time limit.
    Deadline,
    /// An event of a relation.
    Related,
    /// An event that ends a prohibition or cancels a demand.
    Until,
}

/// One reason why the rules let a concern happen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NearMiss {
    /// The rule that comes near to preventing it. `None` just with [`Gap::NoRule`].
    #[serde(flatten)]
    pub rule: Option<ItemRef>,
    /// What keeps it from doing so.
    pub gap: Gap,
    /// The event that the concern needs to happen, or not to.
    pub event: String,
    /// The same for a person. The wording may change.
    pub message: String,
}

/// The answer of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The subject does not have the fault.
    Ok,
    /// It has.
    Issue,
    /// The search ended without an answer.
    Unknown,
}

/// One member of a cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum CausePart {
    /// A rule.
    Rule(ItemRef),
    /// A relation.
    Relation(RelationRef),
}

/// A rule, concern or purpose.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemRef {
    /// Its name, which other items may share.
    pub name: String,
    /// The line of its name, counted from 1.
    pub line: usize,
    /// Where it comes from, by its `wfcheck: source` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// Who answers for it, by its `wfcheck: owner` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<String>,
}

/// A relation. Relations have no names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RelationRef {
    /// The line on which it starts, counted from 1.
    pub line: usize,
}

/// The sources and owners of an item of any kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attribution {
    /// The item's name. A relation and a priority have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The line of that name, or else the item's first, counted from 1.
    pub line: usize,
    /// The item as it is written.
    pub text: String,
    /// Where it comes from, by its `wfcheck: source` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// Who answers for it, by its `wfcheck: owner` comments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<String>,
}

/// Rules that cannot all be obeyed once a situation has come about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Conflict {
    /// The rules, in file order.
    pub rules: Vec<ItemRef>,
    /// The relations without which they would not conflict, each as a [`CausePart::Relation`].
    pub relations: Vec<CausePart>,
    /// Whether the rules lie within a core, so that the environment can force one to be broken.
    /// `None` where that was not decided.
    pub forced: Option<bool>,
    /// If it is avoidable, what the system must do or refrain from. The wording may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// Set if a limit struck before it was shown that no rule or relation can be left out.
    #[serde(skip_serializing_if = "Not::not")]
    pub may_be_smaller: bool,
    /// Set if a `wfcheck: allow` comment accepts it.
    #[serde(skip_serializing_if = "Not::not")]
    pub allowed: bool,
    /// What that comment says after its brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_reason: Option<String>,
    /// A sentence or two for a person. The wording may change.
    pub message: String,
    /// The clauses that the proof uses, in file order.
    pub involved: Vec<Clause>,
    /// A trace that has broken no rule yet, and that no continuation can save.
    pub situation: Vec<State>,
    /// If more than one was asked for and found: all the situations, that one first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Vec<State>>,
}

/// One instant of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct State {
    /// In whole seconds.
    pub time: i64,
    /// The events that happen.
    #[serde(default)]
    pub events: Vec<String>,
    /// A measure that is left out is false, 0 or its first level.
    #[serde(default)]
    pub measures: BTreeMap<String, Value>,
}

impl State {
    /// A state with no events, and every measure at its default.
    pub fn at(time: i64) -> Self {
        State { time, ..State::default() }
    }

    /// Adds an event.
    #[must_use]
    pub fn with_event(mut self, name: impl Into<String>) -> Self {
        self.events.push(name.into());
        self
    }

    /// Sets a measure to a `bool`, an `i64`, a [`Decimal`](super::Decimal) or the name of a level.
    #[must_use]
    pub fn with_measure(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.measures.insert(name.into(), value.into());
        self
    }
}

/// The value of a measure.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// Of a Boolean measure.
    Boolean(bool),
    /// Of a numeric measure, or of a decimal measure if it is whole.
    Number(i64),
    /// Of a scale measure, by name.
    Level(String),
    /// Of a decimal measure. From 1,000,000,000 on, JSON has a string of its digits instead.
    Decimal(#[cfg_attr(test, schemars(with = "f64"))] super::Decimal),
}

impl From<super::Decimal> for Value {
    fn from(number: super::Decimal) -> Self {
        Value::Decimal(number)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Value::Boolean(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Value::Number(number)
    }
}

impl From<&str> for Value {
    fn from(level: &str) -> Self {
        Value::Level(level.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Boolean(truth) => truth.fmt(formatter),
            Value::Number(number) => number.fmt(formatter),
            Value::Decimal(number) => number.fmt(formatter),
            Value::Level(level) => level.fmt(formatter),
        }
    }
}

/// An error or a warning about a text. Its strings may quote the text, control characters included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it keeps the file from being checked.
    pub severity: Severity,
    /// Its kind, such as `undeclared-name`. Codes never change; messages may.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// Counted from 1. A fault of the whole file is at line 1, column 1.
    pub line: usize,
    /// In Unicode scalar values, counted from 1.
    pub column: usize,
    /// The cure, where one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Set if a `wfcheck: allow` comment accepts it.
    #[serde(skip_serializing_if = "Not::not")]
    pub allowed: bool,
    /// What that comment says after its brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_reason: Option<String>,
}

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// What was asked cannot be done.
    Error,
    /// Allowed, but probably not meant.
    Warning,
}
