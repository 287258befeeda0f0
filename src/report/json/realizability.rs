//! The wire types of realizability, and how they are made.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::Serialize;

use super::{ItemRef, Reason, Value, Verdict};
use crate::analysis::checks::{self, Findings, Loss};
use crate::analysis::explain::{self, Explainer, last_second};
use crate::sleec::spec::{EventId, RuleId, Spec};
use crate::sleec::trace::State;

/// Whether the system can always obey, whatever the environment does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Realizability {
    /// It is an issue if there is a core.
    pub verdict: Verdict,
    /// Why the verdict is unknown, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// Set if the verdict is unknown because of a fault in wfcheck.
    #[serde(skip_serializing_if = "Not::not")]
    pub internal_fault: bool,
    /// The environment's events, in file order.
    pub environment: Vec<String>,
    /// The system's events, in file order.
    pub system: Vec<String>,
    /// The events whose side is not declared, and so was inferred.
    pub inferred: Vec<String>,
    /// The measures that the system sets. All others are the environment's.
    pub system_measures: Vec<String>,
    /// At most 50, in the order of their rules.
    pub cores: Vec<Core>,
    /// Whether there may be other cores.
    pub more_cores: bool,
}

/// Rules that the system cannot always obey, and from which none can be dropped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Core {
    /// The rules, in file order.
    pub rules: Vec<ItemRef>,
    /// Set if a limit struck before it was shown that no rule can be left out.
    #[serde(skip_serializing_if = "Not::not")]
    pub may_be_smaller: bool,
    /// Set if a `wfcheck: allow` comment accepts it.
    #[serde(skip_serializing_if = "Not::not")]
    pub allowed: bool,
    /// What that comment says after its brackets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_reason: Option<String>,
    /// How the environment wins, for a person. The wording may change.
    pub message: String,
    /// What may end that, for a person. None of it has been tried, and the wording may change.
    pub suggestions: Vec<String>,
    /// One run in which the environment beats a system that does its best, in the order in which
    /// its parts start. It is absent if working it out would take too long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stretch>>,
    /// The rule that this run breaks, unless it goes on for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<Breach>,
    /// If it goes on for ever: one of these rules has a demand with no deadline that is never met.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<ItemRef>,
}

/// Events and values that a run has in each second `t` from `time` to `last` for which
/// `(t - time) % every < seconds`. A measure that no stretch gives is false, 0 or its first level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stretch {
    /// The first second.
    pub time: i64,
    /// The last second, or nothing if it goes on for ever.
    pub last: Option<i64>,
    /// The seconds from one start to the next.
    pub every: i64,
    /// The seconds for which it holds each time.
    pub seconds: i64,
    /// The events of both sides.
    pub events: Vec<String>,
    /// The values.
    pub measures: BTreeMap<String, Value>,
}

/// The end of a lost run. Any other answer in that second would break a rule too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Breach {
    /// The rule that is broken.
    pub rule: ItemRef,
    /// In whole seconds.
    pub time: i64,
}

impl Realizability {
    /// `None` if the game was not played.
    pub(super) fn new(spec: &Spec, explainer: &Explainer, findings: &Findings) -> Option<Self> {
        let checks::Realizability { verdict, sides, more_cores, .. } =
            findings.realizability.as_ref()?;
        let events = |is_such: &dyn Fn(EventId) -> bool| {
            spec.event_ids()
                .filter(|&it| is_such(it))
                .map(|it| spec[it].item.name.clone())
                .collect()
        };
        let system_measures = spec.measure_ids().filter(|&it| sides.system_sets(it));
        let named = |&rule: &RuleId| ItemRef::new(&spec[rule].item);
        let cores = findings.cores().map(|(core, status)| {
            let telling = explainer.telling(core, sides);
            let (broken, waiting) = match core.play.as_ref().map(|it| (&it.loss, last_second(it))) {
                Some((Loss::Broken(rule), time)) => {
                    (Some(Breach { rule: named(rule), time }), &[][..])
                }
                Some((Loss::Endless { waiting, .. }, _)) => (None, &waiting[..]),
                None => (None, &[][..]),
            };
            Core {
                rules: core.rules.iter().map(named).collect(),
                may_be_smaller: core.may_be_smaller,
                allowed: status.allowed.is_some(),
                allow_reason: status.allowed.clone(),
                message: explainer.core_story(core, telling.as_ref()),
                suggestions: explainer.cures(core, telling.as_ref()),
                timeline: telling
                    .map(|it| it.stretches.iter().map(|it| stretch(spec, it)).collect()),
                broken,
                waiting: core.rules.iter().filter(|it| waiting.contains(it)).map(named).collect(),
            }
        });
        let internal_fault = matches!(verdict, checks::Verdict::Unknown(it) if it.is_internal());
        let (verdict, reason) = Verdict::of(*verdict);
        Some(Realizability {
            verdict,
            reason,
            internal_fault,
            environment: events(&|it| !sides.system_does(it)),
            system: events(&|it| sides.system_does(it)),
            inferred: events(&|it| spec[it].actor.is_none()),
            system_measures: system_measures.map(|it| spec[it].item.name.clone()).collect(),
            cores: cores.collect(),
            more_cores: *more_cores,
        })
    }
}

fn stretch(spec: &Spec, explain::Stretch { rhythm, events, values }: &explain::Stretch) -> Stretch {
    let values = values.iter().map(|it| {
        let mut state = State::default();
        state.set(it.measure, it.value);
        (spec[it.measure].item.name.clone(), Value::of(spec, it.measure, &state))
    });
    Stretch {
        time: rhythm.first,
        last: rhythm.last,
        every: rhythm.every,
        seconds: rhythm.seconds,
        events: events.iter().map(|&it| spec[it].item.name.clone()).collect(),
        measures: values.collect(),
    }
}
