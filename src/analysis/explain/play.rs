//! How the environment wins against a core, in words and as a timeline, and what may end that.

mod history;

use itertools::Itertools;

use super::clock::{short, spoken};
use super::stretch::{Rhythm, Setting, Stretch, last_second, stretches};
use super::{Entry, Explainer, Row, Timeline};
use crate::analysis::checks::{Core, Loss, Play};
use crate::base::wording::list;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{Condition, EventId, Limit, MeasureId, RelationId, RelationKind, Sides};
use crate::sleec::trace::{State, Time};

/// The most stretches that a sentence tells, and that a timeline shows.
const MOST_TOLD: usize = 5;
const MOST_ROWS: usize = 16;

/// A play, with what the telling of it needs.
pub(crate) struct Telling<'t> {
    explainer: &'t Explainer<'t>,
    core: &'t Core,
    play: &'t Play,
    sides: &'t Sides,
    /// The relations that bear on it.
    pub(super) relations: Vec<RelationId>,
    pub stretches: Vec<Stretch>,
}

impl<'t> Explainer<'t> {
    /// `None` if the core has no play.
    pub fn telling(&'t self, core: &'t Core, sides: &'t Sides) -> Option<Telling<'t>> {
        let play = core.play.as_ref()?;
        let relations = self.relations_in(core, play);
        let stretches = stretches(play, |state| self.measures_read(core, &relations, state));
        Some(Telling { explainer: self, core, play, sides, relations, stretches })
    }

    fn duties_of(&self, core: &Core) -> impl Iterator<Item = &'t Obligation> {
        core.rules.iter().flat_map(|&rule| self.spec[rule].norm.obligations())
    }

    /// The relations that restrict an event which the core calls for, or that bring one which it
    /// speaks of. A core holds under all relations, so this only chooses which to mention.
    fn relations_in(&self, core: &Core, play: &Play) -> Vec<RelationId> {
        let calls_for =
            |it: &Obligation| it.events().skip(usize::from(!it.is_demand())).map(|it| it.id);
        let wanted = self.ties.all_brought(self.duties_of(core).flat_map(calls_for));
        let triggers = core.rules.iter().flat_map(|&rule| self.spec[rule].trigger.events());
        let banned = self.duties_of(core).filter(|it| !it.is_demand()).map(|it| it.event.id);
        let harmful = self.ties.all_bringing(triggers.chain(banned));
        let occurring = play.phases.iter().flat_map(|it| &it.state.events).unique().collect_vec();
        let may_occur = |event: &EventId| wanted.contains(event) || occurring.contains(&event);
        let is_restricted = |event: &EventId| {
            let others = self.spec.relations.iter().filter_map(|it| match &it.kind {
                RelationKind::Includes(it, _) | RelationKind::HappenBefore(_, it) => Some([it, it]),
                RelationKind::MutualExclusive(a, b) => Some([a, b]),
                _ => None,
            });
            others.flatten().any(|it| it.id == *event)
        };
        let brings_harm = |from: &EventId, to: &EventId| {
            may_occur(from) && harmful.contains(to) || wanted.contains(from) && is_restricted(to)
        };
        let bears = |&id: &RelationId| match &self.spec[id].kind {
            RelationKind::Witness(a, b) => brings_harm(&a.id, &b.id),
            RelationKind::Equal(a, b) => brings_harm(&a.id, &b.id) || brings_harm(&b.id, &a.id),
            RelationKind::MutualExclusive(a, b) => {
                [a, b].iter().all(|it| may_occur(&it.id))
                    && [a, b].iter().any(|it| wanted.contains(&it.id))
            }
            RelationKind::HappenBefore(_, it) => may_occur(&it.id),
            RelationKind::Includes(it, _) => wanted.contains(&it.id),
            RelationKind::Causation(it, _) => harmful.contains(&it.id) && may_occur(&it.id),
            RelationKind::HoldsUntil { start, .. } | RelationKind::HoldsFor { start, .. } => {
                let reads_the_play =
                    |it: &Condition| it.measures().iter().any(|it| play.measures.contains(it));
                start.events().iter().any(|it| occurring.contains(&it))
                    || start.rising().is_some_and(reads_the_play)
            }
            RelationKind::Invariant(_) => false,
        };
        self.spec.relation_ids().filter(bears).collect()
    }

    /// What the rules read where their trigger's event happens, and what a guard, a fallback or a
    /// relation can read at any time.
    fn measures_read(
        &self,
        core: &Core,
        relations: &[RelationId],
        state: &State,
    ) -> Vec<MeasureId> {
        let mut read = Vec::new();
        let higher = core.rules.iter().flat_map(|&rule| self.spec.superiors(rule));
        for rule in core.rules.iter().copied().chain(higher).map(|rule| &self.spec[rule]) {
            let is_held_off = |event| {
                self.ties.brought_by(event).into_iter().any(|cause| {
                    self.duties_of(core).any(|it| it.is_demand() && it.event.id == cause)
                })
            };
            // The system leaves a demanded event undone because of what this rule would read.
            let is_read = |event| state.has(event) || is_held_off(event);
            if rule.is_guard() || rule.trigger.event_id().is_none_or(is_read) {
                rule.trigger.add_measures(&mut read);
                rule.norm.response().inspect(|it| it.add_measures(&mut read));
            }
        }
        let fallbacks = self
            .duties_of(core)
            .flat_map(|it| [it.fallback.as_deref(), it.if_overridden.as_deref()])
            .flatten();
        fallbacks.for_each(|it| it.add_measures(&mut read));
        for &relation in relations {
            match &self.spec[relation].kind {
                RelationKind::HoldsUntil { start, .. } | RelationKind::HoldsFor { start, .. } => {
                    let is_read = start.event.is_none_or(|it| state.has(it.id));
                    is_read.then(|| start.add_measures(&mut read));
                }
                RelationKind::Causation(event, _) if !state.has(event.id) => {}
                other => other.add_measures(&mut read),
            }
        }
        read
    }
}

/// Such as "every 11 seconds for 5 minutes". Empty for a single second.
fn pace(rhythm: Rhythm, is_event: bool) -> String {
    let length = match rhythm.last {
        Some(last) => format!("for {}", spoken(last - rhythm.first)),
        None => "for ever".to_owned(),
    };
    match (rhythm.seconds, rhythm.every) {
        _ if rhythm.is_once() => String::new(),
        (1, 1) if is_event => format!("in every second {length}"),
        (1, 1) => length,
        (1, every) => format!("every {} {length}", spoken(every)),
        (seconds, every) => {
            format!("during {} of every {}, {length}", spoken(seconds), spoken(every))
        }
    }
}

fn words<const N: usize>(parts: [String; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).join(" ")
}

impl Telling<'_> {
    fn names(&self, events: &[EventId]) -> String {
        list(events.iter().map(|&it| self.explainer.english.event(it)), "and")
    }

    fn value(&self, setting: &Setting, joint: &str) -> String {
        let Explainer { spec, english, .. } = self.explainer;
        let value = english.value(setting.measure, setting.value);
        format!("{} {joint} {value}", spec[setting.measure].item.name)
    }

    /// One side's part of a stretch, such as "Fall happens every 11 seconds while alone is true".
    fn clause(&self, stretch: &Stretch, of_system: bool) -> Option<String> {
        let is_own = |it: &&Setting| self.sides.system_sets(it.measure) == of_system;
        let values = stretch.values.iter().filter(|it| it.is_relevant).filter(is_own);
        let joint = if of_system { "to" } else { "is" };
        let values = list(values.map(|it| self.value(it, joint)), "and");
        let events = self.events_of(stretch, of_system);
        let (names, pace) = (self.names(&events), pace(stretch.rhythm, !events.is_empty()));
        Some(match (of_system, events.len(), values.is_empty()) {
            (_, 0, true) => return None,
            (true, 0, _) => words([format!("the system sets {values}"), pace]),
            (true, _, true) => words([format!("the system does {names}"), pace]),
            (true, _, false) => words([format!("the system does {names} and sets {values}"), pace]),
            (false, 0, _) => words([values, pace]),
            (false, count, is_bare) => {
                let happens = if count == 1 { "happens" } else { "happen together" };
                let values = if is_bare { values } else { format!("while {values}") };
                words([names, happens.to_owned(), pace, values])
            }
        })
    }

    fn events_of(&self, stretch: &Stretch, of_system: bool) -> Vec<EventId> {
        let events = stretch.events.iter().copied();
        events.filter(|&it| self.sides.system_does(it) == of_system).collect()
    }

    /// What these sides do, each with the time at which it starts. `None` if it is too much to tell.
    fn narrate(&self, sides: &[bool]) -> Option<Vec<String>> {
        let parts = self.stretches.iter().cartesian_product(sides);
        let clauses = parts.filter_map(|(it, &side)| Some((it.rhythm, self.clause(it, side)?)));
        let mut before = 0;
        let told = clauses.take(MOST_TOLD + 1).map(|(rhythm, clause)| {
            match (std::mem::replace(&mut before, rhythm.first), rhythm.first) {
                (before, now) if before == now => clause,
                (_, now) if rhythm.is_once() => format!("at {} {clause}", short(now)),
                (_, now) => format!("from {} on {clause}", short(now)),
            }
        });
        Some(told.collect_vec()).filter(|it| it.len() <= MOST_TOLD)
    }

    /// The events of the environment that the system waits for, and that never come.
    fn withheld(&self) -> Vec<EventId> {
        let Explainer { spec, .. } = self.explainer;
        let duties = self.explainer.duties_of(self.core);
        let awaited = duties.flat_map(|it| it.events().skip(usize::from(!it.is_demand())));
        let earlier = self.relations.iter().filter_map(|&id| match &spec[id].kind {
            RelationKind::HappenBefore(earlier, _) => Some(*earlier),
            _ => None,
        });
        let is_absent =
            |event: &EventId| self.stretches.iter().all(|it| !it.events.contains(event));
        let awaited = awaited.chain(earlier).chain(self.state_changes()).map(|it| it.id).unique();
        awaited.filter(|&it| !self.sides.system_does(it)).filter(is_absent).collect()
    }

    /// "Smoke happens, and Fall happens in every second for 5 minutes. …"
    pub(super) fn story(&self) -> String {
        let (english, withheld) = (&self.explainer.english, self.withheld());
        let mut told = (self.narrate(&[false, true]))
            .unwrap_or_else(|| vec!["things go as in the timeline".to_owned()]);
        match withheld.len() {
            0 if told.is_empty() => told.push("nothing at all happens".to_owned()),
            0 => {}
            1 => told.push(format!("{} does not come", self.names(&withheld))),
            _ => told.push(format!("{} do not come", self.names(&withheld))),
        }
        let any = list(self.core.rules.iter().map(|&it| english.rule_name(it)), "or");
        let end = match (&self.play.loss, last_second(self.play)) {
            (Loss::Broken(_), 0) => format!("Whatever the system does in that second breaks {any}"),
            (Loss::Broken(_), time) => {
                format!("Whatever the system does at {} breaks {any}", short(time))
            }
            (Loss::Endless { .. }, _) => self.loss(),
        };
        format!("The environment wins like this: {}. {end}.", told.join(", and "))
    }

    /// "R1 is broken"
    fn loss(&self) -> String {
        let english = &self.explainer.english;
        match &self.play.loss {
            Loss::Broken(rule) => format!("{} is broken", english.rule_name(*rule)),
            Loss::Endless { waiting, .. } => {
                let names = list(waiting.iter().unique().map(|&it| english.rule_name(it)), "or");
                format!("A demand of {names} that has no deadline is never met")
            }
        }
    }

    pub(super) fn timeline(&self) -> Timeline {
        let entry = |text, is_systems: bool, is_relevant| Entry {
            text,
            reason: is_systems.then(|| "by the system".to_owned()),
            is_relevant,
        };
        let row = |stretch: &Stretch| {
            let events = [false, true].into_iter().flat_map(|side| {
                let names = self.events_of(stretch, side).into_iter();
                names.map(move |it| entry(self.explainer.english.event(it).to_owned(), side, true))
            });
            let values = stretch.values.iter().filter(|it| it.is_relevant);
            let values = values
                .map(|it| entry(self.value(it, "="), self.sides.system_sets(it.measure), true));
            let (events, measures) = match stretch.events.is_empty() {
                true => (values.collect_vec(), Vec::new()),
                false => (events.collect(), values.collect()),
            };
            let pace = pace(stretch.rhythm, !stretch.events.is_empty());
            let pace = Some(pace).filter(|it| !it.is_empty());
            (!events.is_empty()).then_some(Row {
                time: stretch.rhythm.first,
                events,
                measures,
                pace,
            })
        };
        let remark = |time: Time, text| Row {
            time,
            events: vec![entry(text, false, true)],
            measures: Vec::new(),
            pace: None,
        };
        let mut rows = self.stretches.iter().filter_map(row).collect_vec();
        if rows.len() > MOST_ROWS + 1 {
            let more = rows.split_off(MOST_ROWS);
            let text = format!("({} more rows, which `--format json` lists)", more.len());
            rows.push(remark(more[0].time, text));
        }
        self.add_giving_way(&mut rows);
        if matches!(self.play.loss, Loss::Broken(_)) {
            let measures = self.last_past_values().into_iter();
            let measures = measures.map(|it| entry(it.entry, false, true)).collect();
            rows.push(Row { measures, ..remark(last_second(self.play), self.loss()) });
        }
        Timeline { heading: "against a system that does its best", rows }
    }

    /// Whether an event gets in the system's way only for less than this time, so that the
    /// environment gains by repeating it. A play may also repeat events that it could do without.
    fn wears_off(&self, event: EventId, time: Option<Time>) -> bool {
        let Explainer { spec, ties, .. } = self.explainer;
        let rules = || self.core.rules.iter().map(|&it| &spec[it]).filter(|it| !it.is_guard());
        // One earlier event does for all time.
        let relations = self.relations.iter().map(|&it| &spec[it].kind);
        let relations = relations.filter(|it| !matches!(it, RelationKind::HappenBefore(..)));
        let is_related = |event| relations.clone().any(|it| it.events().contains(&event));
        let hinders = |duty: &Obligation| {
            let event = duty.event.id;
            !duty.is_demand() || is_related(event) || rules().any(|it| it.trigger.is_on(event))
        };
        let is_brief = |duty: &Obligation| match &duty.limit {
            Limit::Now => true,
            Limit::Within { to, .. } => {
                to.seconds.as_constant().zip(time).is_none_or(|(own, all)| own < all)
            }
            Limit::Eventually(_) => duty.until().is_some(),
            Limit::Every { .. } => false,
        };
        let fired = rules().filter(|it| it.trigger.is_on(event));
        let mut duties = fired.flat_map(|it| it.norm.obligations());
        ties.brings(event).into_iter().any(is_related)
            || duties.any(|it| hinders(it) && is_brief(it))
    }

    /// The stretches in which the environment keeps an event coming whose effect wears off.
    fn kept_up(&self) -> impl Iterator<Item = (Rhythm, String)> {
        let lasting = self.stretches.iter().filter(|it| !it.rhythm.is_once());
        let own = lasting.map(|stretch| {
            let (rhythm, mut events) = (stretch.rhythm, self.events_of(stretch, false));
            events.retain(|&it| self.wears_off(it, rhythm.last.map(|last| last - rhythm.first)));
            (rhythm, self.names(&events))
        });
        own.filter(|(_, names)| !names.is_empty())
    }

    /// Says how much the environment has to keep up, if anything.
    pub(super) fn narrowness(&self) -> Option<String> {
        let efforts = self.kept_up().map(|(rhythm, names)| {
            let Rhythm { first, last, every, seconds } = rhythm;
            match (last.map(|last| (last - first) / every + 1), seconds) {
                (Some(times), 1) if every == 1 => {
                    format!("{names} in each of {times} seconds in a row")
                }
                (Some(times), 1) => format!("{names} {times} times, every {}", spoken(every)),
                _ => format!("{names} {}", pace(rhythm, true)),
            }
        });
        let efforts = Some(list(efforts, "and")).filter(|it| !it.is_empty())?;
        Some(format!("this win is narrow: the environment keeps up {efforts}"))
    }

    /// Facts about the world, any of which would rule this play out.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let withheld = self.withheld().into_iter();
        let comes = withheld.map(|it| format!("{} always comes in time", self.names(&[it])));
        let repeats =
            self.kept_up().map(|(it, names)| format!("{names} cannot come {}", pace(it, true)));
        let lasting =
            self.stretches.iter().filter(|it| !it.rhythm.is_once() && it.events.is_empty());
        let stays = lasting.filter_map(|it| self.clause(it, false));
        let stays = stays.map(|clause| format!("it cannot be that {clause}"));
        let named = comes.chain(repeats).chain(stays).take(MOST_TOLD).collect_vec();
        match self.narrate(&[false]) {
            _ if !named.is_empty() => named,
            Some(told) if told.is_empty() => Vec::new(),
            Some(told) => vec![format!("it cannot be that {}", told.join(", and "))],
            None => vec!["things cannot go as in the timeline".to_owned()],
        }
    }
}
