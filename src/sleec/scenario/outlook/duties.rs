//! Where one demand or prohibition stands at the end of a scenario.

use itertools::Itertools;

use super::{Context, Occurrence, Walk};
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::scenario::{Entry, Interval, Probe, Proviso, Stage};
use crate::sleec::spec::{DutyKind, EventId, EventRef, MeasureId};
use crate::sleec::trace::{Reader, Window};

impl<'s> Walk<'s, '_> {
    /// When a window opens and closes. The error lists the missing measures that it depends on.
    fn window(
        &self,
        duty: &Obligation,
        start: Interval,
    ) -> Result<(Interval, Option<Interval>), Vec<MeasureId>> {
        let (mut read, reader) = (Vec::new(), Reader::default());
        duty.limit.add_measures(&mut read);
        let (state, unknowns) = self.given(read, start);
        let Window { from, to } = reader.window(&duty.limit, &state);
        if unknowns.is_empty() && !reader.overflowed() {
            Ok((start.later(from), to.map(|it| start.later(it))))
        } else {
            Err(unknowns)
        }
    }

    /// Whether what is listed is enough to meet a way of an `else`.
    pub(super) fn is_settled(&self, way: &Node, start: Interval) -> bool {
        let Node::One(duty) = way else { return false };
        let Ok((opens, closes)) = self.window(duty, start) else { return false };
        let is_listed =
            |event, from| self.first_listed(event, from, closes.map(|it| it.earliest)).is_some();
        match duty.polarity() {
            DutyKind::Demand => {
                !duty.is_recurring() && is_listed(duty.event.id, opens.latest)
                    || duty.until().is_some_and(|it| is_listed(it.id, start.latest))
            }
            DutyKind::Prohibition => {
                closes.is_some_and(|it| it.latest < self.end)
                    && !is_listed(duty.event.id, opens.earliest)
                    && self.failure(duty, start).is_none()
            }
        }
    }

    /// Whether a way of an `else` has failed for good.
    pub(super) fn is_closed(&self, way: &Node, start: Interval) -> bool {
        matches!(way, Node::One(duty) if duty.fallback.is_none() && self.failure(duty, start).is_some())
    }

    /// When a duty is sure to have failed: by an event that is listed or taken as done, or as a
    /// demand that is past and cannot have been met.
    pub(super) fn failure(&self, duty: &Obligation, start: Interval) -> Option<Interval> {
        let (opens, closes) = self.window(duty, start).ok()?;
        if !duty.is_demand() {
            let first =
                |all| self.first(all, duty.event.id, opens.latest, closes.map(|it| it.earliest));
            let sure =
                [first(&self.seen[..self.listed]), first(self.breaches)].into_iter().flatten();
            let breach = sure.reduce(|one, other| Interval {
                earliest: one.earliest.min(other.earliest),
                latest: one.latest.min(other.latest),
            })?;
            return (!self.is_ended_by(duty, start, breach.latest)).then_some(breach);
        }
        if !duty.is_recurring() {
            return self.missed(duty, start, opens, closes?);
        }
        let mut periods =
            self.unmet_periods(duty, start, closes?.latest - start.latest).into_iter();
        periods.find_map(|(opens, closes)| self.missed(duty, start, opens, closes))
    }

    fn is_ended_by(&self, duty: &Obligation, start: Interval, time: i128) -> bool {
        duty.until()
            .is_some_and(|it| self.first_listed(it.id, start.earliest, Some(time)).is_some())
    }

    /// When a demand failed, if this window of it is past and cannot have had its event.
    pub(super) fn missed(
        &self,
        duty: &Obligation,
        start: Interval,
        opens: Interval,
        due: Interval,
    ) -> Option<Interval> {
        (due.latest <= self.end && !self.is_ended_by(duty, start, due.latest)).then_some(())?;
        let window = Window { from: opens.earliest, to: Some(due.latest) };
        let is_empty = due.latest < opens.latest;
        (is_empty || (self.is_ruled_out)(Probe::Occurs(duty.event.id, window)))
            .then(|| due.max(start))
    }

    pub(super) fn follow_duty(&mut self, duty: &'s Obligation, context: Context<'s>) {
        let (event, start) = (duty.event.id, context.start);
        let stage = if duty.is_demand() { Stage::Required } else { Stage::Forbidden };
        let mut entry =
            Entry { duty: Some(duty), closes: None, ..self.entry(stage, event, &context) };
        match self.window(duty, start) {
            Ok(window) => (entry.opens, entry.closes) = window,
            Err(unknowns) => {
                entry.unknowns = entry.unknowns.into_iter().chain(unknowns).unique().collect();
                return self.outlook.entries.push(Entry { has_unknown_limit: true, ..entry });
            }
        }
        if duty.is_recurring() {
            return self.follow_periods(duty, &context, &entry);
        }
        // A prohibition that has given way still forbids what no higher rule requires.
        if !duty.obstacles.is_empty()
            && let Some(failed) =
                self.failure(duty, start).or_else(|| self.blocked_for_good(duty, start))
            && self.give_way(duty, &context, failed)
            && duty.is_demand()
        {
            return;
        }
        if let Some(fallback) = &duty.fallback
            && let Some(hand_over) = self.failure(duty, start)
        {
            return self.follow(fallback, Context { start: hand_over, ..context });
        }
        let is_past = entry.closes.is_some_and(|it| it.latest < self.end);
        match (stage, entry.is_empty()) {
            (Stage::Forbidden, false) if !is_past => self.outlook.entries.push(entry),
            (Stage::Forbidden, _) => {}
            _ => self.follow_demand(duty, entry),
        }
    }

    fn follow_demand(&mut self, duty: &Obligation, mut entry: Entry<'s>) {
        let (event, opens) = (duty.event.id, entry.opens);
        let last = entry.closes.map(|it| it.latest);
        let mut is_past = last.is_some_and(|it| it < self.end) && !entry.is_empty();
        let cancelled_by = last.map(|it| it.max(entry.start.latest));
        if self
            .first_listed(event, opens.earliest, last)
            .is_some_and(|it| it >= opens.latest || is_past)
            || duty.until().is_some_and(|it| {
                self.first_listed(it.id, entry.start.latest, cancelled_by).is_some()
            })
        {
            return;
        }
        let is_sure_by = |to| {
            let window = Window { from: opens.earliest, to: Some(to) };
            (self.is_ruled_out)(Probe::Lacks(event, window))
        };
        let is_too_late = || {
            let rest = Window { from: self.end, to: last };
            (self.is_ruled_out)(Probe::Occurs(event, rest)) && is_sure_by(self.end - 1)
        };
        let mut is_optional = false;
        if is_past {
            is_optional = self.is_optional(duty, &mut entry);
        } else if opens.earliest < self.end && !entry.is_empty() && is_too_late() {
            (entry.closes, entry.is_out_of_time) = (Some(Interval::at(self.end - 1)), true);
            is_past = true;
        }
        // What is due at this very instant sets off its own rules now.
        let last = entry.closes.map(|it| it.latest);
        if let Some(latest) = last.filter(|&it| is_past || (it, it) == (opens.earliest, self.end)) {
            let is_chosen = match is_past {
                true => is_optional,
                false => {
                    !entry.alternatives.is_empty()
                        || !self.blockers(duty, Interval::at(self.end)).0.is_empty()
                }
            };
            let chosen = is_chosen.then_some(Proviso::Chosen(event));
            let provisos = entry.provisos.iter().copied().chain(chosen).collect_vec();
            self.occur(event, Interval { earliest: opens.earliest.min(latest), latest }, &provisos);
        }
        let stage = if is_past { Stage::TakenAsDone } else { Stage::Required };
        self.outlook.entries.push(Entry { stage, ..entry });
    }

    /// Whether a past demand may have been left undone. If a higher rule may be why, the entry
    /// gets that rule.
    pub(super) fn is_optional(&self, duty: &Obligation, entry: &mut Entry) -> bool {
        let Some(due) = entry.closes else { return false };
        let has_way_out = duty.fallback.is_some() || !entry.alternatives.is_empty();
        let window = Window { from: entry.opens.earliest, to: Some(due.latest) };
        if !(has_way_out || duty.may_be_excused)
            || (self.is_ruled_out)(Probe::Lacks(duty.event.id, window))
        {
            return false;
        }
        (entry.in_the_way, entry.is_surely_blocked) = self.blockers(duty, due);
        has_way_out || !entry.in_the_way.is_empty()
    }

    /// Whether an event that is taken as done has met or ended a duty.
    pub(super) fn is_over(&self, entry: &Entry) -> bool {
        let is_in_force = matches!(entry.stage, Stage::Required | Stage::Forbidden);
        let Some(duty) = entry.duty.filter(|_| is_in_force || entry.is_out_of_time) else {
            return false;
        };
        let is_ended =
            |it: EventRef| self.first(&self.seen, it.id, entry.start.latest, None).is_some();
        let meets =
            |it: &Occurrence| it.event == entry.event && entry.opens.latest <= it.time.earliest;
        let may_be_met = entry.stage == Stage::Required
            && !entry.has_unknown_limit
            && !entry.is_empty()
            && !duty.is_recurring();
        if entry.is_out_of_time {
            // Its own occurrence may be as late as the last second, so only an earlier one counts.
            return self.done().any(|it| meets(it) && it.time.latest < self.end - 1);
        }
        duty.until().is_some_and(is_ended) || (may_be_met && self.done().any(meets))
    }

    /// Adds a proviso for each unlisted event that may have ended the entry: its `until` event, or
    /// a forbidden event after which a fallback takes over.
    pub(super) fn hedged(&self, entry: &Entry<'s>, all: &[Entry]) -> Entry<'s> {
        let mut entry = entry.clone();
        let is_in_force = matches!(entry.stage, Stage::Required | Stage::Forbidden);
        let Some(duty) = entry.duty.filter(|_| is_in_force) else { return entry };
        if duty.is_recurring() {
            self.renew(&mut entry);
        }
        let has_way_out = duty.fallback.is_some() || !entry.alternatives.is_empty();
        let breach =
            (entry.stage == Stage::Forbidden && has_way_out).then_some((entry.event, entry.opens));
        for (event, since) in duty.until().map(|it| (it.id, entry.start)).into_iter().chain(breach)
        {
            if self.may_have_happened(event, since, all) {
                entry.provisos.push(Proviso::NotYet(event, since));
            }
        }
        entry
    }

    fn may_have_happened(&self, event: EventId, since: Interval, all: &[Entry]) -> bool {
        let brings = |it: &Entry| {
            matches!(it.stage, Stage::Required | Stage::TakenAsDone)
                && it.opens.earliest < self.end
                && it.closes.is_none_or(|closes| closes.latest >= since.earliest)
                && self.ties.brings(it.event).contains(&event)
        };
        let window = Window { from: since.earliest, to: Some(self.end - 1) };
        since.earliest < self.end
            && all.iter().any(brings)
            && !(self.is_ruled_out)(Probe::Occurs(event, window))
    }
}
