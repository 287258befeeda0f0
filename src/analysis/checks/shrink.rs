//! Makes a trace as small as it can be while it still makes its point.

use itertools::Itertools;

use crate::sleec::spec::{DECIMAL_PLACES, MeasureId, MeasureKind, Spec};
use crate::sleec::trace::{LONGEST_ROUND, State, Time, Trace};

/// A trace with more states is long.
const LONG: usize = 32;
/// A trace with more states, events and values to try is left as it is, since each try replays it all.
const MOST_TO_TRY: usize = 200;

struct Shrinker<'a> {
    spec: &'a Spec,
    trace: Trace,
    still_works: &'a dyn Fn(&Trace) -> bool,
    changed: bool,
}

/// A trace that starts at 0, from which no state or event can be dropped, and in which no measure
/// can be reset or rounded. `still_works` must not depend on when a trace starts.
pub(crate) fn shrink(spec: &Spec, mut trace: Trace, still_works: &dyn Fn(&Trace) -> bool) -> Trace {
    start_at_zero(&mut trace);
    let to_try = trace.states.iter().enumerate().filter(|it| !is_amid_repeats(&trace, it.0));
    if to_try.map(|(_, it)| 1 + it.events.len() + it.measures.len()).sum::<usize>() > MOST_TO_TRY {
        return trace;
    }
    let mut shrinker = Shrinker { spec, trace, still_works, changed: true };
    while std::mem::take(&mut shrinker.changed) {
        for place in (0..shrinker.trace.states.len()).rev() {
            if !is_amid_repeats(&shrinker.trace, place)
                && !shrinker.try_change(|trace| drop(trace.states.remove(place)))
            {
                shrinker.shrink_state(place);
            }
        }
    }
    shrinker.trace
}

/// Whether a state of a long trace is just like one a round earlier and one a round later. To try
/// changes on all those would take quadratic time.
fn is_amid_repeats(Trace { states }: &Trace, place: usize) -> bool {
    let own = &states[place];
    let comes_round = |size| {
        let (before, after) = (states.get(place.checked_sub(size)?)?, states.get(place + size)?);
        let is_alike = |it: &State| (&it.events, &it.measures) == (&own.events, &own.measures);
        Some(own.time - before.time == after.time - own.time && is_alike(before) && is_alike(after))
    };
    states.len() > LONG && (1..=LONGEST_ROUND).any(|size| comes_round(size) == Some(true))
}

fn start_at_zero(trace: &mut Trace) {
    let start = trace.states.first().map_or(0, |state| state.time);
    trace.states.iter_mut().for_each(|state| state.time -= start);
}

impl Shrinker<'_> {
    fn try_change(&mut self, change: impl FnOnce(&mut Trace)) -> bool {
        let mut changed = self.trace.clone();
        change(&mut changed);
        start_at_zero(&mut changed);
        let works = !changed.states.is_empty() && (self.still_works)(&changed);
        if works {
            (self.trace, self.changed) = (changed, true);
        }
        works
    }

    fn shrink_state(&mut self, place: usize) {
        for index in (0..self.trace.states[place].events.len()).rev() {
            self.try_change(|trace| _ = trace.states[place].events.remove(index));
        }
        for (measure, value) in self.trace.states[place].measures.clone() {
            if self.spec[measure].kind == MeasureKind::Decimal {
                self.round(place, measure);
            } else {
                self.approach(0, value, |trace, value| trace.states[place].set(measure, value));
            }
        }
        if place > 0 {
            let gap = |trace: &Trace| trace.states[place].time - trace.states[place - 1].time;
            self.approach(1, gap(&self.trace), |trace, wanted: Time| {
                let excess = gap(trace) - wanted;
                trace.states[place..].iter_mut().for_each(|state| state.time -= excess);
            });
        }
    }

    /// Gives a decimal fewer places, or failing that moves it towards 0 with those that it has.
    fn round(&mut self, place: usize, measure: MeasureId) {
        let value = self.trace.states[place].value(measure);
        for step in (0..=DECIMAL_PLACES).rev().map(|power| 10_i64.pow(power)) {
            let excess = value % step;
            if excess == 0 {
                let set = |trace: &mut Trace, steps| trace.states[place].set(measure, steps * step);
                return self.approach(0, value / step, set);
            }
            // Decimals that are tied to it, as by `x = y + 1`, can only move along with it.
            let mut alike = self.trace.states[place].measures.clone();
            alike.retain(|&(id, other)| {
                self.spec[id].kind == MeasureKind::Decimal
                    && other.rem_euclid(step) == value.rem_euclid(step)
            });
            let alone = [(measure, value)];
            for moved in [&alone[..], &alike].into_iter().dedup() {
                for shift in [-excess, step * value.signum() - excess] {
                    let shifted = moved.iter().map(|&(id, it)| Some((id, it.checked_add(shift)?)));
                    if let Some(shifted) = shifted.collect::<Option<Vec<_>>>()
                        && self.try_change(|trace| {
                            shifted.iter().for_each(|&(id, it)| trace.states[place].set(id, it));
                        })
                    {
                        return;
                    }
                }
            }
        }
    }

    /// Moves a number to its ideal, or else as near as bisection gets.
    fn approach(&mut self, ideal: i64, mut good: i64, set: impl Fn(&mut Trace, i64)) {
        let mut works = |value| self.try_change(|trace| set(trace, value));
        let one_nearer = good - (good - ideal).signum();
        if good == ideal || works(ideal) || one_nearer == ideal || !works(one_nearer) {
            return;
        }
        good = one_nearer;
        let mut bad = ideal;
        while good.abs_diff(bad) > 1 {
            let middle = good.midpoint(bad);
            *(if works(middle) { &mut good } else { &mut bad }) = middle;
        }
    }
}
