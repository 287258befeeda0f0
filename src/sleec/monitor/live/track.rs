//! One run as the monitor knows it: its past, and the second that is still being told.

use std::collections::BTreeMap;

use super::firings::tidy;
use super::follower::{Breach, Follower, Manner, Outcome};
use super::run::Run;
use crate::sleec::monitor::instant::Values;
use crate::sleec::monitor::log::Line;
use crate::sleec::spec::{MeasureId, RuleId};
use crate::sleec::trace::{State, Time};

/// The latest breach of a rule.
#[derive(Clone, Copy)]
pub(crate) struct Broken {
    pub breach: Breach,
    pub time: Time,
}

#[derive(Clone)]
pub(crate) struct Track<'s> {
    /// All that came before the present second.
    pub past: Run<'s>,
    /// The present second and its events so far. `None` before the first line.
    pub(super) present: Option<State>,
    /// The latest value that a line gave each measure.
    pub(super) given: Values,
    /// The rules that were broken before the present second.
    pub broken: BTreeMap<RuleId, Broken>,
}

impl<'s> Track<'s> {
    pub(super) fn new(follower: &Follower<'s>) -> Self {
        let given = vec![None; follower.spec.measures.len()];
        Track { past: follower.start(), present: None, given, broken: BTreeMap::new() }
    }

    pub fn present(&self) -> State {
        self.present.clone().unwrap_or_default()
    }

    pub fn has_value(&self, measure: MeasureId) -> bool {
        self.given[measure.index()].is_some()
    }

    /// The given values, with a stand-in for each measure that has none yet.
    pub fn values(&self, stand_ins: &Values) -> Values {
        self.given.iter().zip(stand_ins).map(|(given, stand_in)| given.or(*stand_in)).collect()
    }

    /// Makes this second the present one. It is that already, or a later one.
    pub(super) fn advance(&mut self, time: Time, follower: &Follower<'s>, stand_ins: &Values) {
        if let Some(last) = self.present.take_if(|it| it.time < time) {
            let values = self.values(stand_ins);
            let mut tell =
                |breach: Breach, time| _ = self.broken.insert(breach.rule, Broken { breach, time });
            let outcome = follower.read(&mut self.past, &last, &values, Manner::Closed);
            outcome.breaches.into_iter().for_each(|it| tell(it, last.time));
            follower.pass_time(&mut self.past, time, &values, tell);
            tidy(&mut self.past.open);
            self.past.history.forget(&follower.recall, time);
            let horizons = self.past.horizons.iter_mut();
            horizons.filter(|it| **it <= time.into()).for_each(|it| *it = i128::MIN);
        }
        self.present.get_or_insert_with(|| State::at(time));
    }

    /// Adds a line of the present second. Gives the measures that it changes although an earlier event
    /// of this second has read them.
    pub fn add(&mut self, line: &Line, follower: &Follower) -> Vec<MeasureId> {
        let (present, mut changed) = (self.present.get_or_insert_default(), Vec::new());
        for &(measure, value) in &line.values {
            let old = self.given[measure.index()].replace(value);
            changed.extend(old.filter(|&old| old != value).map(|_| measure));
        }
        let mut read = Vec::new();
        for &event in present.events.iter().filter(|_| !changed.is_empty()) {
            follower
                .rules_on(event)
                .iter()
                .for_each(|&it| follower.spec[it].add_measures(&mut read));
        }
        changed.retain(|it| read.contains(it));
        line.events.iter().for_each(|&event| present.add(event));
        changed
    }

    /// The run with the present second as far as it has been told. The error says why it cannot be read.
    pub fn so_far(
        &self,
        follower: &Follower<'s>,
        stand_ins: &Values,
    ) -> Result<(Run<'s>, Outcome), String> {
        let read = |values: &Values| {
            let mut run = self.past.clone();
            let outcome = follower.read(&mut run, &self.present(), values, Manner::Open);
            (run, outcome)
        };
        let (run, outcome) = read(&self.given);
        if let Some((rule, measure)) = outcome.lack {
            let (rule, name) = (&follower.spec[rule].item.name, &follower.spec[measure].item.name);
            return Err(format!(
                "{rule} needs `{name}` here, and it has no value yet; give it in this line or an \
                 earlier one"
            ));
        }
        let (run, outcome) =
            if self.given.contains(&None) { read(&self.values(stand_ins)) } else { (run, outcome) };
        match outcome.overflowed {
            true => {
                Err("the measures are too large to calculate with; give them in a larger unit \
                         or with fewer digits"
                    .to_owned())
            }
            false => Ok((run, outcome)),
        }
    }
}
