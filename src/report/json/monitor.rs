//! The lines with which the monitor answers. Each time is in the unit of the line that it answers.

use std::collections::BTreeMap;

use serde::Serialize;

use super::types::{ItemRef, RelationRef, Value};

/// The answer to one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum MonitorReply {
    /// To a line that tells what happened.
    Guidance(Guidance),
    /// To a line with `may`.
    Permission(Permission),
    /// To any other line, which has changed nothing.
    #[non_exhaustive]
    Error {
        /// What is wrong with it, and what to do about that.
        error: String,
    },
}

/// Where a run stands, and what the system has to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Guidance {
    /// The start of the present second.
    pub time: i64,
    /// Whether the system can still obey every rule, whatever the environment does.
    pub safe: bool,
    /// The events to do in this second.
    pub do_now: Vec<String>,
    /// The values to give the system's own measures in this second.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set: BTreeMap<String, Value>,
    /// When there will be more to do if nothing happens.
    pub next: Option<i64>,
    /// The demands that are open, the most urgent first.
    pub due: Vec<Due>,
    /// The prohibitions that are in force.
    pub forbidden: Vec<Forbidden>,
    /// The rules that the run has broken so far.
    pub broken: Vec<BrokenRule>,
    /// If it is not safe, why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The relations that this second contradicts, whatever the system does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicted: Vec<RelationRef>,
    /// What may be wrong with the lines, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// For a line that counts for all keys, each key that has something to do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub do_now_for: Vec<KeyTask>,
}

/// What has to be done for one key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KeyTask {
    /// The key, or `None` for every key that has had no line yet.
    pub key: Option<String>,
    /// The events to do in this second.
    pub do_now: Vec<String>,
    /// The values to give the system's own measures in this second.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set: BTreeMap<String, Value>,
}

/// An open demand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Due {
    /// What is demanded.
    pub event: String,
    /// The last second in which it counts, if it has a deadline.
    pub by: Option<i64>,
    /// The rule that demands it.
    pub rule: ItemRef,
    /// The first second in which it counts, if that is still to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<i64>,
    /// The event that cancels it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// The other events that would do instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
    /// Whether the rule can still be met without it, by an `else` or an `otherwise`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub avoidable: bool,
    /// For a line that counts for all keys, the one key that owes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// A prohibition that is in force.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Forbidden {
    /// What is forbidden.
    pub event: String,
    /// The last second in which it is, if time ends it.
    pub to: Option<i64>,
    /// The event that ends it.
    pub until: Option<String>,
    /// The rule that forbids it.
    pub rule: ItemRef,
    /// The first second in which it is, if that is still to come.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<i64>,
    /// Whether the rule can still be met if it happens, by an `else` or an `otherwise`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub avoidable: bool,
    /// Whether the rule is a guard, which forbids it for as long as its condition holds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guard: bool,
    /// For a line that counts for all keys, the one key that it binds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// A rule that a run has broken.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct BrokenRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: ItemRef,
    /// The second of its latest breach.
    pub time: i64,
    /// The event that was missed, or done although it was forbidden.
    pub event: String,
    /// For a line that counts for all keys, the one key that broke it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// Whether the system may do some events in this second.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Permission {
    /// The start of that second.
    pub time: i64,
    /// Whether it may.
    pub allowed: bool,
    /// If not, the rules that stand in the way.
    pub because: Vec<ItemRef>,
    /// The answer and its reason, in words.
    pub message: String,
    /// The relations that stand in the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<RelationRef>,
    /// For a line that counts for all keys, the first key for which it may not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl MonitorReply {
    /// The line that `wfcheck monitor` prints, with its line feed.
    pub fn to_json(&self) -> String {
        super::to_line(self)
    }
}
