//! Turns findings into diagnoses that a reader can act on. It knows of no output format, and its
//! strings are not escaped.

mod attribution;
mod calendar;
mod chain;
mod chart;
mod clauses;
pub(crate) mod clock;
mod conflict;
mod diagnosis;
pub(crate) mod difference;
mod english;
mod family;
mod fold;
mod game;
mod links;
mod monitor;
mod near_miss;
mod needless;
mod past;
mod play;
mod priority;
pub(crate) mod redefinition;
mod redundancy;
mod refutation;
mod relevance;
mod repeats;
pub(crate) mod revision;
mod scenario;
mod stretch;
mod timeline;
mod verdict;

use std::sync::OnceLock;

pub(crate) use chart::{Band, Chart, Force};
pub(crate) use clauses::Involved;
pub(crate) use diagnosis::{Diagnosis, Kind, Mark, Remark};
pub(crate) use english::English;
pub(crate) use fold::{Detail, diagnostics};
pub(crate) use links::{Link, Node, Tie};
pub(crate) use monitor::MonitorWords;
pub use near_miss::Gap;
pub(crate) use near_miss::NearMiss;
pub(crate) use relevance::Relevance;
pub(crate) use stretch::{Stretch, last_second};
pub(crate) use timeline::{Entry, Row, Timeline};
pub(crate) use verdict::headline;

use crate::sleec::spec::{DutyIndex, Spec, Ties};
use crate::sleec::trace::Replayer;

pub(crate) struct Explainer<'s> {
    spec: &'s Spec,
    english: English<'s>,
    ties: Ties<'s>,
    replayer: Replayer<'s>,
    duties: OnceLock<DutyIndex>,
}

impl<'s> Explainer<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        Explainer {
            spec,
            english: English::new(spec),
            ties: Ties::new(spec),
            replayer: Replayer::new(spec),
            duties: OnceLock::new(),
        }
    }
}
