//! Drafts that keep the system out of an avoidable conflict, by forbidding the step that leads there.

use itertools::Itertools;

use super::condition::Shape;
use super::draft::{Draft, Kind};
use super::side::{Drafter, Side};
use super::when::When;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{EventId, Rule};

/// A new rule without its name, and what it does.
struct Ban {
    text: String,
    effect: String,
    uses_own_syntax: bool,
}

impl<'s> Drafter<'s> {
    /// The guards that might do, the narrowest first.
    pub fn guards(&self, sides: &[Side<'s>]) -> Vec<Draft> {
        let pairs =
            sides.iter().cartesian_product(sides).filter(|(own, other)| own.rule != other.rule);
        let pairs = pairs.filter_map(|(own, other)| Some((own, self.step_to(own)?, other)));
        let (mut at_once, mut for_a_time, mut both_ways) = (Vec::new(), Vec::new(), Vec::new());
        for (own, event, other) in pairs {
            let known = own.applies_when();
            if self.fire_alike(own, other) {
                let more =
                    self.writer.beyond(&other.applies_when(), &known).filter(|it| !it.is_always());
                at_once.extend(more.map(|it| vec![self.never(event, &known.and(&it))]));
            }
            let ban = || self.not_during(event, other);
            if is_harmless_beforehand(own, other) {
                for_a_time.extend(ban().map(|it| vec![it]));
            } else if own.rule < other.rule && !is_harmless_beforehand(other, own) {
                let theirs = self.step_to(other).and_then(|it| self.not_during(it, own));
                both_ways.extend(ban().zip(theirs).map(|(own, theirs)| vec![own, theirs]));
            }
        }
        let names =
            sides.iter().filter_map(|it| it.rule).unique().map(|it| &self.spec[it].item.name);
        let base = format!("Avoid_{}", names.take(2).join("_"));
        let added = at_once.into_iter().chain(for_a_time).chain(both_ways);
        let added = added.map(|bans| self.adding(&base, &bans));
        added.chain(sides.iter().filter_map(|own| self.never_applying(&base, own))).collect()
    }

    /// The event by which the system itself fires a side's rule.
    fn step_to(&self, side: &Side) -> Option<EventId> {
        let event = side.trigger.event_id().filter(|&it| self.owners.system_does(it));
        event.filter(|_| side.rule.is_some_and(|it| !self.spec[it].is_guard()))
    }

    fn never(&self, event: EventId, case: &When) -> Ban {
        let (text, effect) = self.guard(event, case);
        Ban { text, effect, uses_own_syntax: true }
    }

    /// `never E when c`, and what that does.
    pub fn guard(&self, event: EventId, case: &When) -> (String, String) {
        let (event, writer) = (self.english.event(event), &self.writer);
        match case.is_always() {
            true => (format!("never {event}"), format!("forbids {event} at all times")),
            false => (
                format!("never {event} when {}", writer.placed(&writer.when(case, true), None)),
                format!("forbids {event} while {}", case.in_english(&self.english)),
            ),
        }
    }

    /// Forbids an event for as long as another side's duty lasts.
    fn not_during(&self, event: EventId, other: &Side) -> Option<Ban> {
        let (rule, duty) = other.rule_and_duty().filter(|it| !it.1.is_recurring())?;
        let trigger =
            other.trigger.event_id().filter(|&it| it != event && !self.spec[rule].is_guard())?;
        let (event, trigger) = (self.english.event(event), self.english.event(trigger));
        let (case, timing) = (other.applies_when(), self.writer.timing(duty));
        let condition = self.writer.placed(&self.writer.when(&case, true), Some(Shape::And));
        let (and, during) = match case.is_always() {
            true => Default::default(),
            false => {
                (format!(" and {condition}"), format!(" while {}", case.in_english(&self.english)))
            }
        };
        Some(Ban {
            text: format!("when {trigger}{and} then not {event}{timing}"),
            effect: format!("forbids {event}{timing} when {trigger} happens{during}"),
            uses_own_syntax: duty.until().is_some() || case.needs_own_syntax(self.spec),
        })
    }

    fn adding(&self, base: &str, bans: &[Ban]) -> Draft {
        let named = bans.iter().zip(self.writer.free_names(base)).collect_vec();
        let rules = named.iter().map(|(ban, name)| format!("{name} {}", ban.text)).collect_vec();
        let told = named.iter().map(|(ban, name)| format!("A new rule, {name}, {}.", ban.effect));
        let summary = told.chain([AVOIDS.to_owned()]).join(" ");
        let draft = Draft::new(Kind::Guard, None, self.writer.add_rules(&rules), summary);
        draft.in_own_syntax(bans.iter().any(|it| it.uses_own_syntax))
    }

    /// Forbids the step whenever a side would apply. A rule that could then never fire becomes the guard.
    fn never_applying(&self, base: &str, own: &Side) -> Option<Draft> {
        let (rule, ban) = (own.rule?, self.never(self.step_to(own)?, &own.applies_when()));
        if !own.chosen_when.is_always() {
            return Some(self.adding(base, &[ban]));
        }
        let mut others = self.spec.rules.iter().filter(|it| !it.is_guard());
        let is_needed = |it: &Rule| {
            it.trigger.event_id() == own.trigger.event_id()
                && it.item.span != self.spec[rule].item.span
        };
        (own.trigger.condition.is_some() || !others.any(is_needed)).then_some(())?;
        let edit = self.writer.rewrite(self.writer.body(&self.spec[rule])?, &ban.text);
        let name = self.english.rule_name(rule);
        let summary = format!("{name} becomes a guard that {}. {AVOIDS}", ban.effect);
        Some(Draft::new(Kind::Guard, Some(rule), vec![edit], summary).in_own_syntax(true))
    }
}

/// Whether one side's duty leaves room for another's that starts later.
fn is_harmless_beforehand(own: &Side, other: &Side) -> bool {
    let Some((own, other)) = own.duty.zip(other.duty) else { return false };
    let end = |it: &Obligation| it.limit.last_second().unwrap_or(i64::MAX);
    end(own) == 0 || !own.is_demand() && end(own) <= end(other)
}

const AVOIDS: &str = "The system then keeps out of the conflict, and nothing is newly allowed.";
