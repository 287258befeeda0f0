//! A trace for a reader: what brought each event about, and what is only a side effect.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::priority::GivingWay;
use super::repeats::fold_repeats;
use super::{Explainer, Relevance};
use crate::sleec::obligation::Standing;
use crate::sleec::spec::{EventId, RelationKind};
use crate::sleec::trace::{Ending, Replay, State, Time, Trace};

pub(crate) struct Timeline {
    /// What the trace shows, as the start of a sentence.
    pub heading: &'static str,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    pub time: Time,
    /// Each event, with what brought it about.
    pub events: Vec<Entry>,
    /// Each measure with its value, such as `risk = high`.
    pub measures: Vec<Entry>,
    /// For a row that stands for many states, such as `every 11 seconds for 5 minutes`.
    pub pace: Option<String>,
}

#[derive(PartialEq)]
pub(crate) struct Entry {
    pub text: String,
    /// Such as `required by R1`.
    pub reason: Option<String>,
    /// Whether the finding depends on it. If not, it only keeps other rules obeyed.
    pub is_relevant: bool,
}

type Occurrence = (Time, EventId);

/// Why an event happens.
struct Reason {
    text: String,
    /// The occurrence that called for it.
    source: Option<Occurrence>,
}

impl Explainer<'_> {
    pub(super) fn timeline(
        &self,
        heading: &'static str,
        trace: &Trace,
        ending: Ending,
        relevance: &Relevance,
    ) -> Timeline {
        let replay = self.replayer.replay(trace, ending);
        let reasons = self.reasons(&replay, relevance);
        let source = |occurrence: &Occurrence| reasons.get(occurrence)?.source;
        let mut relevant = FxHashSet::default();
        for state in &trace.states {
            for &event in &state.events {
                let occurrence = (state.time, event);
                if relevance.events.contains(&event) || !reasons.contains_key(&occurrence) {
                    let chain = std::iter::successors(Some(occurrence), source);
                    chain.take_while(|&link| relevant.insert(link)).for_each(drop);
                }
            }
        }
        let row = |state: &State| {
            let depth = |&event: &EventId| {
                let chain = std::iter::successors(Some((state.time, event)), source);
                chain.take_while(|(time, _)| *time == state.time).count()
            };
            let events =
                state.events.iter().copied().sorted_by_cached_key(depth).map(|event| Entry {
                    text: self.english.event(event).to_owned(),
                    reason: reasons.get(&(state.time, event)).map(|it| it.text.clone()),
                    is_relevant: relevant.contains(&(state.time, event)),
                });
            let measures = relevance.whole(state).into_iter().map(|id| Entry {
                text: format!(
                    "{} = {}",
                    self.spec[id].item.name,
                    self.english.value(id, state.value(id))
                ),
                reason: None,
                is_relevant: relevance.read_in(state).contains(&id),
            });
            let pasts = self.past_values(relevance, state, trace).into_iter();
            let pasts = pasts.map(|it| Entry { text: it.entry, reason: None, is_relevant: true });
            Row {
                time: state.time,
                events: events.collect(),
                measures: measures.chain(pasts).collect(),
                pace: None,
            }
        };
        let mut rows = trace.states.iter().map(row).collect();
        for it in GivingWay::all(&replay) {
            self.add_giving_way(&mut rows, &it, relevance.holds(&it));
        }
        Timeline { heading, rows: fold_repeats(rows) }
    }

    /// Adds it to the row of its instant, which need not have a state.
    pub(super) fn add_giving_way(&self, rows: &mut Vec<Row>, it: &GivingWay, is_relevant: bool) {
        let Ok(time) = Time::try_from(it.time) else { return };
        let place = rows.iter().position(|row| row.time == time && row.pace.is_none());
        let place = place.unwrap_or_else(|| {
            let place = rows.partition_point(|row| row.time <= time);
            rows.insert(place, Row { time, events: Vec::new(), measures: Vec::new(), pace: None });
            place
        });
        let (events, text) = (&mut rows[place].events, self.gives_way(it));
        if events.iter().all(|other| other.text != text) {
            events.push(Entry { text, reason: None, is_relevant });
        }
    }

    /// At most one reason for each occurrence, and none that leads round in a circle.
    fn reasons(&self, replay: &Replay, relevance: &Relevance) -> FxHashMap<Occurrence, Reason> {
        let mut candidates = Vec::new();
        for rule in replay.rules_in_play().sorted() {
            for course in replay.courses(rule) {
                let event =
                    self.spec[rule].trigger.events().into_iter().find(|&it| course.fired.has(it));
                let source = event.map(|it| (course.fired.time, it));
                for obligation in course.obligations {
                    if let Standing::Done(time) = obligation.standing {
                        let mut text = format!("required by {}", self.english.rule_name(rule));
                        if self.spec[rule].norm.follows_giving_way(obligation.duty) {
                            text += ", since it gave way";
                        }
                        candidates
                            .push(((time, obligation.duty.event.id), Reason { text, source }));
                    }
                }
            }
        }
        for relation in replay.relations_in_play().sorted().dedup() {
            self.add_candidates(&self.spec[relation].kind, replay, &mut candidates);
        }
        // The finding's own events come last, so that one of them starts any circle of reasons.
        candidates.sort_by_key(|((_, event), _)| relevance.events.contains(event));
        let mut reasons: FxHashMap<Occurrence, Reason> = FxHashMap::default();
        // Unless some event is called for by a later one, a circle lies within one instant.
        let may_return =
            candidates.iter().any(|(it, why)| why.source.is_some_and(|by| by.0 > it.0));
        for (occurrence, reason) in candidates {
            let chain = std::iter::successors(reason.source, |it| reasons.get(it)?.source);
            let mut chain = chain.take_while(|it| may_return || it.0 == occurrence.0);
            if !chain.contains(&occurrence) {
                reasons.entry(occurrence).or_insert(reason);
            }
        }
        reasons
    }

    fn add_candidates(
        &self,
        relation: &RelationKind,
        replay: &Replay,
        candidates: &mut Vec<(Occurrence, Reason)>,
    ) {
        let mut comes_with = |first: EventId, second: EventId| {
            candidates.extend(replay.states_with(first, 0).map(|state| {
                let text = format!("comes with {}", self.english.event(first));
                ((state.time, second), Reason { text, source: Some((state.time, first)) })
            }));
        };
        match relation {
            RelationKind::Witness(a, b) => comes_with(a.id, b.id),
            RelationKind::Equal(a, b) => {
                comes_with(a.id, b.id);
                comes_with(b.id, a.id);
            }
            RelationKind::HappenBefore(a, b) => {
                let first = |event| replay.states_with(event, 0).next().map(|it| (it.time, event));
                if let Some((earlier, later)) = first(a.id).zip(first(b.id)) {
                    let text = format!("has to come before {}", self.english.event(b.id));
                    candidates.push((earlier, Reason { text, source: Some(later) }));
                }
            }
            RelationKind::Causation(event, condition) => {
                let states = replay.states_with(event.id, 0);
                candidates.extend(states.filter(|it| replay.reader.holds(condition, it)).map(
                    |state| {
                        let text = format!("since {}", self.english.condition(condition));
                        ((state.time, event.id), Reason { text, source: None })
                    },
                ));
            }
            _ => {}
        }
    }
}
