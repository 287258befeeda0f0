//! When the rules that wait for `becomes true` have fired.

use super::{Context, Walk};
use crate::sleec::scenario::{Interval, Proviso, Reason};
use crate::sleec::spec::Trigger;

impl<'s> Walk<'s, '_> {
    pub(super) fn add_rises(&mut self) {
        for rule in self.spec.rule_ids() {
            let Some(response) = self.spec[rule].norm.response() else { continue };
            for (time, provisos) in self.rises(&self.spec[rule].trigger) {
                self.follow(response, Context::new(Reason::Firing(rule, time), time, provisos));
            }
        }
    }

    /// A condition has become true if it holds at one step, and was last known to fail. It may have
    /// done so at any time in between. Where its truth is not known, only the last time is listed.
    fn rises(&self, trigger: &'s Trigger) -> Vec<(Interval, Vec<Proviso<'s>>)> {
        let Some((rise, condition)) = trigger.condition.as_ref().zip(trigger.rising()) else {
            return Vec::new();
        };
        // A state has a value between the steps too, which tells the very second of its change.
        let is_of_states = trigger.state_events().is_some();
        let times = self.scenario.steps.keys().flat_map(|&time| {
            (is_of_states && time > 0).then(|| time - 1).into_iter().chain([time])
        });
        // The last instant at which the truth was known, and that truth.
        let mut known = (-1, false);
        let mut rises = Vec::new();
        for time in times.map(i128::from) {
            let now = Interval::at(time);
            match (self.truth(condition, now), known) {
                (Some(true), (before, false)) => {
                    rises.push((Interval { earliest: before + 1, latest: time }, Vec::new()));
                    known = (time, true);
                }
                (Some(truth), _) => known = (time, truth),
                (None, _) if time == self.end && known != (time - 1, true) => {
                    rises.push((now, vec![Proviso::Holds(rise, true, now)]));
                }
                (None, _) => {}
            }
        }
        rises
    }
}
