//! The formula that a firing is *bound* to block another: each way that it has left is a blocker.

use super::{ClashWriter, Start};
use crate::analysis::translate::fold::{Fold, Ways};
use crate::analysis::translate::writer::Window;
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{ConditionKind, DutyKind, EventId, Limit, RuleId, Trigger};

/// The obligations that would close a way of another firing.
#[derive(Clone, Copy)]
pub(super) struct Blockers<'s> {
    /// A prohibition of one of these events is a candidate.
    pub prohibitions: &'s [EventId],
    /// A demand for one of these events is a candidate.
    pub demands: &'s [EventId],
    /// The formula that a candidate with the given window does close the way.
    pub blocks: &'s dyn Fn(&Obligation, &Window) -> Formula,
    /// The window of the demand that is to be closed. To meet that demand, the system would have to
    /// breach a candidate prohibition somewhere in here.
    pub breach_within: Option<&'s Window>,
}

impl Blockers<'_> {
    pub fn matches(self, duty: &Obligation) -> bool {
        match duty.polarity() {
            DutyKind::Demand => self.demands.contains(&duty.event.id),
            DutyKind::Prohibition => self.prohibitions.contains(&duty.event.id),
        }
    }

    fn is_in(self, obligations: Vec<&Obligation>) -> bool {
        obligations.into_iter().any(|duty| self.matches(duty))
    }
}

impl ClashWriter<'_> {
    /// Some rule in use has a firing all of whose open ways are such blockers.
    pub(super) fn some_binding(&self, wanted: Blockers) -> Formula {
        let has_blocker = |id: &&RuleId| wanted.is_in(self.spec[**id].norm.obligations());
        Formula::any(self.rules.iter().filter(has_blocker).map(|&id| {
            let rule = &self.spec[id];
            let depth = if self.path.contains(&id) { 0 } else { self.depth };
            let blocker = ClashWriter { depth, path: &[self.path, &[id]].concat(), ..*self };
            let binds = match &rule.norm {
                Norm::Guard(prohibition) if !wanted.matches(prohibition) => Formula::FALSE,
                Norm::Guard(prohibition) => self.guards(&rule.trigger, prohibition, wanted),
                Norm::Response(response) => (self.writer)
                    .some_firing(&rule.trigger, |time| blocker.binding(response, time, wanted)),
            };
            Formula::all([self.writer.uses(id), binds])
        }))
    }

    /// A guard forbids its event in the last state if its condition holds there. Later states may
    /// have any measures, so only a guard with no condition reaches them.
    fn guards(&self, trigger: &Trigger, prohibition: &Obligation, wanted: Blockers) -> Formula {
        let now = self.now();
        let condition = trigger.condition.as_ref();
        let is_sure = condition.is_none_or(|it| matches!(it.kind, ConditionKind::Constant(true)));
        let window = if is_sure { Window::onwards(&now, Origin::NONE) } else { Window::at(&now) };
        let is_in_the_way = (wanted.blocks)(prohibition, &window);
        Formula::all([self.writer.trigger_condition(trigger, &now), is_in_the_way])
    }

    fn binding(&self, response: &Node, start: &Term, wanted: Blockers) -> Formula {
        let claim = &|duty: &Obligation| match duty.polarity() {
            _ if duty.is_recurring() => Formula::FALSE,
            DutyKind::Demand => self.demand_binding(duty, start, wanted),
            DutyKind::Prohibition => self.prohibition_binding(duty, start, wanted),
        };
        let ways = Ways::AllOpen {
            is_relevant: &|node| wanted.is_in(node.obligations()),
            is_closed: &|way| self.deeper().closed(way, Start::Past(start)),
        };
        Fold { writer: self.writer, start: Some(start), ways, claim }.over(response)
    }

    /// The obligation itself is a blocker, leaving its fallback aside.
    fn is_in_the_way(&self, duty: &Obligation, start: &Term, wanted: Blockers) -> Formula {
        if !wanted.matches(duty) {
            return Formula::FALSE;
        }
        let window = self.writer.window(&duty.limit, start);
        let stays = match (duty.polarity(), self.ties.own_until(duty)) {
            (DutyKind::Prohibition, _) => Formula::TRUE,
            // Such a demand can be cancelled at its start, even after its deadline.
            (DutyKind::Demand, Some(_)) if duty.limit.is_measured() => Formula::FALSE,
            (DutyKind::Demand, _) => self.stays(duty, window.to.as_ref()),
        };
        Formula::all([(wanted.blocks)(duty, &window), !self.writer.ends(duty, start, None), stays])
    }

    /// A prohibition with a fallback binds if it has been breached and the fallback binds, if it has
    /// to be breached now and the fallback binds, or if it blocks and the fallback is closed.
    fn prohibition_binding(&self, duty: &Obligation, start: &Term, wanted: Blockers) -> Formula {
        let (writer, now) = (self.writer, self.now());
        let Some(fallback) = duty.fallback.as_deref() else {
            return self.is_in_the_way(duty, start, wanted);
        };
        let breached = self.at_sure_breach(duty, start, |at| self.binding(fallback, at, wanted));
        let window = writer.window(&duty.limit, start);
        let is_kept = || !writer.settled(duty, start, &window);
        let breached_now = (self.depth > 0 && wanted.is_in(fallback.obligations())).then(|| {
            let is_forced = self.deeper().forced(duty, &Window::at(&now));
            let is_in_force =
                Formula::all([window.contains(&now), !writer.ends(duty, start, None)]);
            Formula::all([is_forced, is_in_force, is_kept(), self.binding(fallback, &now, wanted)])
        });
        let breach_within = wanted.breach_within.filter(|_| self.depth > 0 && wanted.matches(duty));
        let may_not_be_breached = breach_within.map(|Window { to: latest, .. }| {
            let closed = |start| self.deeper().closed(fallback, start);
            let only_now = latest.iter().map(|latest| {
                let is_now = latest.clone().at_most(now.clone(), Origin::NONE);
                Formula::all([is_now, closed(Start::Past(&now))])
            });
            Formula::all([
                self.is_in_the_way(duty, start, wanted),
                is_kept(),
                Formula::any(only_now.chain([closed(Start::Unknown(&now, latest.as_ref()))])),
            ])
        });
        Formula::any([breached].into_iter().chain(breached_now).chain(may_not_be_breached))
    }

    /// An unmet demand with a fallback binds if both it and the fallback are blockers, or one is a
    /// blocker and the other is closed.
    fn demand_binding(&self, duty: &Obligation, start: &Term, wanted: Blockers) -> Formula {
        let (writer, deeper) = (self.writer, self.deeper());
        let window = writer.window(&duty.limit, start);
        let unmet = !writer.settled(duty, start, &window);
        let itself = self.is_in_the_way(duty, start, wanted);
        let Some(fallback) = duty.fallback.as_deref() else {
            return Formula::all([itself, unmet]);
        };
        let no_time_left = deeper.covered(duty.event.id, &self.rest_of(&window));
        let past_cancelling = self.ties.own_until(duty).map(|_| !writer.is_pending(duty, start));
        let no_time_left = Formula::all([no_time_left].into_iter().chain(past_cancelling));
        let falls_back_later = self.depth > 0 && matches!(duty.limit, Limit::Within { .. });
        let closed_ahead = window.to.iter().filter(|_| falls_back_later).map(|deadline| {
            let is_ahead = self.now().less(deadline.clone(), Origin::NONE);
            Formula::all([
                itself.clone(),
                is_ahead,
                deeper.closed(fallback, Start::Future(deadline)),
            ])
        });
        let closed_ahead = Formula::any(closed_ahead);
        let one_way_left = writer.at_deadline(duty, start, |at| {
            let fallback_binds = self.binding(fallback, at, wanted);
            if itself == Formula::FALSE {
                return Formula::all([no_time_left, fallback_binds]);
            }
            let fallback_closed = deeper.closed(fallback, Start::Past(at));
            Formula::any([
                Formula::all([Formula::any([no_time_left, itself.clone()]), fallback_binds]),
                Formula::all([itself, fallback_closed]),
            ])
        });
        Formula::all([Formula::any([one_way_left, closed_ahead]), unmet])
    }
}
