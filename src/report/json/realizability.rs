//! The wire types of realizability.

use std::ops::Not;

use serde::Serialize;

use super::{ItemRef, Reason, Verdict};
use crate::analysis::checks;
use crate::sleec::spec::{EventId, Spec};

/// Whether the system can always obey, whatever the environment does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Realizability {
    /// It is an issue if the system cannot.
    pub verdict: Verdict,
    /// Why the verdict is unknown, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The environment's events.
    pub environment: Vec<String>,
    /// The system's events.
    pub system: Vec<String>,
    /// The cores, up to 50.
    pub cores: Vec<Core>,
    /// Whether there may be other cores.
    pub more_cores: bool,
}

/// Rules that the system cannot always obey together, and from which none can be dropped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Core {
    /// The rules, in file order.
    pub rules: Vec<ItemRef>,
    /// Set if a limit struck before it was shown that no rule can be dropped.
    #[serde(skip_serializing_if = "Not::not")]
    pub may_be_smaller: bool,
}

impl Realizability {
    pub(super) fn new(spec: &Spec, found: &checks::Realizability) -> Self {
        let (verdict, reason) = match found.verdict {
            checks::Verdict::Ok => (Verdict::Ok, None),
            checks::Verdict::Issue => (Verdict::Issue, None),
            checks::Verdict::Unknown(why) => (Verdict::Unknown, Some(Reason::of(why))),
        };
        let [environment, system] = [false, true].map(|is_system| {
            let events = (0..spec.events.len()).map(EventId::new);
            let own = events.filter(|&it| found.sides.system_does(it) == is_system);
            own.map(|it| spec[it].item.name.clone()).collect()
        });
        let core = |core: &checks::Core| Core {
            rules: core.rules.iter().map(|&rule| ItemRef::new(&spec[rule].item)).collect(),
            may_be_smaller: core.may_be_smaller,
        };
        let (cores, more_cores) = (found.cores.iter().map(core).collect(), found.more_cores);
        Realizability { verdict, reason, environment, system, cores, more_cores }
    }
}
