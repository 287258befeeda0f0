//! What a run has to remember for states, `happened`, `count of` and `becomes true`.
//!
//! [`Recall`] is what the rules ask of the past, and never changes. [`History`] is what one run
//! remembers. Its size depends on the rules, and not on the length of the log.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::base::source::Span;
use crate::sleec::spec::{Condition, EventId, EventRef, Fluent, LookBack, MeasureId, Past, Spec};
use crate::sleec::trace::{State, Time};

/// The truth of a condition in one state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Truth {
    Known(bool),
    /// It reads this measure, which has no value yet.
    Lacks(MeasureId),
}

/// All that one run remembers of its past. Each list is in the order of that in [`Recall`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct History {
    pub fluents: Vec<bool>,
    pub occurrences: Vec<Occurrences>,
    /// For each `c becomes true`, the truth of c in the state before and in this one. Between two
    /// states they are the same.
    pub rises: Vec<[Truth; 2]>,
    /// The next instant at which a look-back inside a `becomes true` can change with no row.
    pub alarm: Option<Time>,
}

/// That of rules which ask nothing of the past.
pub(super) static NO_HISTORY: History =
    History { fluents: Vec::new(), occurrences: Vec::new(), rises: Vec::new(), alarm: None };

/// Those of one event, as far as any comparison can tell them apart.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Occurrences {
    pub total: usize,
    /// The times of the last few, the oldest first.
    pub recent: VecDeque<Time>,
}

/// What the look-backs need to know of one event.
#[derive(Default)]
struct Counter {
    /// The count above which no comparison changes, over all the past and over a window.
    most_in_total: usize,
    most_recent: usize,
    /// The longest of the windows, in seconds. A measured one can have any length.
    longest: Time,
}

#[derive(Default)]
pub(super) struct Recall<'s> {
    pub fluents: Vec<&'s Fluent>,
    counters: Vec<Counter>,
    /// The c of each `c becomes true`.
    rises: Vec<&'s Condition>,
    /// The look-backs inside those.
    moving: Vec<&'s LookBack>,
    /// The place of a fluent by the span of its name, and of a rise by that of its condition.
    places: FxHashMap<Span, usize>,
    pub counter_of: FxHashMap<EventId, usize>,
    fluents_on: FxHashMap<EventId, Vec<usize>>,
}

impl<'s> Recall<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let of_facts = spec.concerns.iter().flat_map(|it| &it.facts).flat_map(|fact| {
            let defeaters = fact.parts.iter().flat_map(|it| it.defeaters());
            fact.trigger.condition.iter().chain(defeaters.map(|it| &it.condition))
        });
        Recall::of(spec.conditions().chain(of_facts))
    }

    pub fn of(conditions: impl Iterator<Item = &'s Condition>) -> Self {
        let mut recall = Recall::default();
        conditions.flat_map(Condition::pasts).for_each(|past| recall.add(past));
        recall
    }

    fn add(&mut self, past: &'s Past) {
        if let Some((counted, comparison, constant)) = past.as_count() {
            let (range, _) = comparison.counts(constant);
            let most = range.end().checked_add(1).unwrap_or(*range.start());
            self.add_counter(counted, most.try_into().unwrap_or(0));
        }
        match past {
            Past::Fluent(fluent) if !self.places.contains_key(&fluent.item.name_span) => {
                for event in past.events() {
                    self.fluents_on.entry(event).or_default().push(self.fluents.len());
                }
                self.places.insert(fluent.item.name_span, self.fluents.len());
                self.fluents.push(fluent);
            }
            Past::Rises(condition) => {
                self.places.insert(condition.span, self.rises.len());
                self.rises.push(condition);
                let counts = condition.pasts().into_iter().filter_map(Past::as_count);
                self.moving.extend(counts.map(|(counted, ..)| counted));
            }
            _ => {}
        }
    }

    fn add_counter(&mut self, counted: &LookBack, most: usize) {
        let place = *self.counter_of.entry(counted.event.id).or_insert_with(|| {
            self.counters.push(Counter::default());
            self.counters.len() - 1
        });
        let counter = &mut self.counters[place];
        if let Some(length) = &counted.within {
            counter.most_recent = counter.most_recent.max(most);
            counter.longest =
                counter.longest.max(length.seconds.as_constant().unwrap_or(Time::MAX));
        } else {
            counter.most_in_total = counter.most_in_total.max(most);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty() && self.counters.is_empty()
    }

    pub fn rises(&self) -> &[&'s Condition] {
        &self.rises
    }

    /// The look-backs whose change can fire a `becomes true`.
    pub fn moving(&self) -> &[&'s LookBack] {
        &self.moving
    }
}

/// A state is read in four steps: [`enter`](Self::enter), [`set_rises`](Self::set_rises), the
/// questions that conditions ask, and [`leave`](Self::leave).
impl History {
    /// That of a run before its first state.
    pub fn new(recall: &Recall) -> Self {
        History {
            fluents: recall.fluents.iter().map(|it| it.is_initially_true).collect(),
            occurrences: vec![Occurrences::default(); recall.counters.len()],
            rises: vec![[Truth::Known(false); 2]; recall.rises.len()],
            alarm: None,
        }
    }

    /// The events of a state count for the fluents in that very state.
    pub fn enter(&mut self, recall: &Recall, state: &State) {
        for &place in state.events.iter().filter_map(|it| recall.fluents_on.get(it)).flatten() {
            let happens = |event: &EventRef| state.has(event.id);
            self.fluents[place] = !recall.fluents[place].until.iter().any(happens);
        }
    }

    /// Takes the truth, in this state, of each condition in [`Recall::rises`].
    pub fn set_rises(&mut self, truths: impl IntoIterator<Item = Truth>) {
        self.rises.iter_mut().zip(truths).for_each(|([_, now], truth)| *now = truth);
    }

    /// Makes a state a part of the past. `lengths` are those of [`Recall::moving`] there.
    pub fn leave(&mut self, recall: &Recall, state: &State, lengths: &[Option<i128>]) {
        for &place in state.events.iter().filter_map(|it| recall.counter_of.get(it)) {
            let (Occurrences { total, recent }, counter) =
                (&mut self.occurrences[place], &recall.counters[place]);
            *total = counter.most_in_total.min(*total + 1);
            recent.push_back(state.time);
            if recent.len() > counter.most_recent {
                recent.pop_front();
            }
        }
        self.rises.iter_mut().for_each(|[before, now]| *before = *now);
        let next_change = |(counted, length): (&&LookBack, &Option<i128>)| {
            if state.has(counted.event.id) {
                return Some(i128::from(state.time) + 1);
            }
            self.next_drop(recall, counted, (*length)?, state.time)
        };
        let first = recall.moving.iter().zip(lengths).filter_map(next_change).min();
        self.alarm = first.and_then(|time| time.try_into().ok());
    }

    /// The first instant after `now` at which a look-back of this length loses an occurrence.
    pub fn next_drop(
        &self,
        recall: &Recall,
        counted: &LookBack,
        length: i128,
        now: Time,
    ) -> Option<i128> {
        let recent = self.of(recall, counted).recent.iter();
        recent.map(|&it| length.saturating_add(i128::from(it) + 1)).find(|&it| it > now.into())
    }

    /// Drops the occurrences that no window reaches from `now` on, so that more runs are alike.
    pub fn forget(&mut self, recall: &Recall, now: Time) {
        for (it, counter) in self.occurrences.iter_mut().zip(&recall.counters) {
            it.recent.retain(|&time| time.saturating_add(counter.longest) >= now);
        }
    }

    /// The first instant from which every time that it holds can be forgotten, if there is one.
    pub fn fades_at(&self, recall: &Recall) -> Option<Time> {
        let each = self.occurrences.iter().zip(&recall.counters);
        each.filter_map(|(it, counter)| {
            it.recent.back()?.checked_add(counter.longest)?.checked_add(1)
        })
        .max()
    }

    pub fn is_true(&self, recall: &Recall, fluent: &Fluent) -> bool {
        self.fluents[recall.places[&fluent.item.name_span]]
    }

    /// The occurrences before this state, from the second `since` on. A count that is too high for
    /// any comparison to change may come out lower.
    pub fn count(&self, recall: &Recall, counted: &LookBack, since: Option<i128>) -> i64 {
        let Occurrences { total, recent } = self.of(recall, counted);
        let from = |since| recent.len() - recent.partition_point(|&it| i128::from(it) < since);
        since.map_or(*total, from) as i64
    }

    /// The truth of the c of a `c becomes true`, in the state before and in this one.
    pub fn rise(&self, recall: &Recall, condition: &Condition) -> [Truth; 2] {
        self.rises[recall.places[&condition.span]]
    }

    fn of(&self, recall: &Recall, counted: &LookBack) -> &Occurrences {
        &self.occurrences[recall.counter_of[&counted.event.id]]
    }
}
