//! The chain by which a pending demand leads to trouble, where no prohibition clashes with it.

use itertools::Itertools;

use super::Explainer;
use super::clauses::clauses_in;
use crate::analysis::checks::Conflict;
use crate::base::wording::list;
use crate::sleec::obligation::{Instance, Obligation, Standing};
use crate::sleec::spec::{Condition, EventId, Past, RelationKind, RuleId};
use crate::sleec::trace::{Ending, Replay};

/// The most chains of one conflict that are told, and the most links that are tried to find them.
const MOST_CHAINS: usize = 3;
const MOST_LINKS: usize = 200;
/// Every choice among up to so many events is spelt out.
const MOST_CHOSEN: usize = 3;

/// Follows the rules and relations of a conflict forwards from its situation.
struct Follower<'f> {
    explainer: &'f Explainer<'f>,
    conflict: &'f Conflict,
    replay: &'f Replay<'f>,
    /// The obligations of its rules that are in force at the end of the situation.
    open: Vec<(RuleId, Instance<'f>)>,
    /// The events and rules of the chain so far.
    events: Vec<EventId>,
    rules: Vec<RuleId>,
    links_left: usize,
}

impl Explainer<'_> {
    /// Sentences, each with a space before it. There are none for a plain clash.
    pub(super) fn chains(&self, conflict: &Conflict, replay: &Replay) -> String {
        let mut follower = self.follower(conflict, replay);
        follower.demands() + &follower.endings_not_counted_on()
    }

    /// Where several rules each offer a choice in the last second, the rule that each choice breaks.
    pub(super) fn case_split(&self, conflict: &Conflict, replay: &Replay) -> Option<String> {
        self.follower(conflict, replay).cases()
    }

    fn follower<'f>(&'f self, conflict: &'f Conflict, replay: &'f Replay<'f>) -> Follower<'f> {
        let now = i128::from(conflict.situation.end());
        let in_force = |it: &Instance| {
            it.standing == Standing::Open && it.window.to.is_none_or(|end| end >= now)
        };
        let open = conflict.cause.rules.iter().flat_map(|&rule| {
            let all = replay.courses(rule).flat_map(|course| course.obligations);
            all.filter(in_force).map(move |it| (rule, it))
        });
        Follower {
            explainer: self,
            conflict,
            replay,
            open: open.collect(),
            events: Vec::new(),
            rules: Vec::new(),
            links_left: MOST_LINKS,
        }
    }
}

impl<'f> Follower<'f> {
    fn name(&self, event: EventId) -> &'f str {
        self.explainer.english.event(event)
    }

    fn takes_part(&self, duty: &Obligation) -> bool {
        let certificate = self.conflict.certificate.as_deref();
        certificate.is_none() || !clauses_in(certificate, duty.head).is_empty()
    }

    /// A sentence for each pending demand, or fallback of one, that leads to trouble.
    fn demands(&mut self) -> String {
        let Explainer { spec, english, .. } = self.explainer;
        let ways = self.open.iter().flat_map(|&(rule, it)| {
            let instead = it.duty.if_overridden.as_deref().filter(|_| it.duty.may_be_excused);
            let later = it.duty.fallback.as_deref().into_iter().chain(instead);
            let later = later.flat_map(|it| it.obligations());
            [it.duty].into_iter().chain(later).map(move |duty| (rule, duty))
        });
        let ways = ways.filter(|(_, duty)| duty.is_demand() && self.takes_part(duty));
        let ways = ways.map(|(rule, duty)| (rule, duty.event.id)).unique().collect_vec();
        let chains = ways.into_iter().filter_map(|(rule, event)| {
            self.rules = vec![rule];
            let (name, rest) = (english.rule_name(rule), self.after(event)?);
            let norm = &spec[rule].norm;
            let has_another_way = norm.may_give_way() && norm.if_overridden().is_some();
            Some(match norm.has_alternatives() || has_another_way {
                true => format!(" One way to obey {name} is {}{rest}.", english.event(event)),
                false => format!(" So {name} requires {}{rest}.", english.event(event)),
            })
        });
        chains.take(MOST_CHAINS).join("")
    }

    /// ", which sets off R2, which …", up to what stands in the way of an event.
    fn after(&mut self, event: EventId) -> Option<String> {
        self.links_left = self.links_left.checked_sub(1)?;
        let is_first = self.events.is_empty();
        let obstacle = self.obstacle(event).filter(|_| !is_first);
        self.events.push(event);
        let told = obstacle.or_else(|| self.by_relation(event)).or_else(|| self.by_rule(event));
        self.events.pop();
        told.or_else(|| self.by_state(event))
    }

    /// The event changes a state that another rule of the conflict reads.
    fn by_state(&self, event: EventId) -> Option<String> {
        let Explainer { spec, english, .. } = self.explainer;
        let mut others = self.conflict.cause.rules.iter().filter(|it| !self.rules.contains(it));
        others.find_map(|&rule| {
            spec[rule].conditions().flat_map(Condition::pasts).find_map(|past| {
                let Past::Fluent(fluent) = past else { return None };
                let value = fluent.until.iter().all(|it| it.id != event);
                let (state, name) = (&fluent.item.name, english.rule_name(rule));
                (past.events().contains(&event))
                    .then(|| format!(", which makes {state} {value}, on which {name} depends"))
            })
        })
    }

    /// What rules an event out directly.
    fn obstacle(&self, event: EventId) -> Option<String> {
        let (Explainer { spec, english, .. }, cause) = (self.explainer, &self.conflict.cause);
        let is_ban = |it: &Obligation| !it.is_demand() && it.event.id == event;
        let banning = self.open.iter().filter(|it| is_ban(it.1.duty)).map(|it| it.0);
        let guards = cause.rules.iter().copied();
        let guards = guards.filter(|&it| spec[it].is_guard() && spec[it].trigger.is_on(event));
        if let Some(rule) = banning.chain(guards).next() {
            return Some(format!(", which {} forbids", english.rule_name(rule)));
        }
        cause.relations.iter().find_map(|&id| match &spec[id].kind {
            RelationKind::Includes(it, condition) if it.id == event => {
                Some(format!(", which only happens while {}", english.condition(condition)))
            }
            RelationKind::MutualExclusive(a, b) if a.id == event || b.id == event => {
                let other = self.name(if a.id == event { b.id } else { a.id });
                Some(format!(", which never happens together with {other}"))
            }
            _ => None,
        })
    }

    fn by_relation(&mut self, event: EventId) -> Option<String> {
        let (spec, conflict) = (self.explainer.spec, self.conflict);
        conflict.cause.relations.iter().find_map(|&id| match &spec[id].kind {
            RelationKind::HappenBefore(a, b) if b.id == event && !self.events.contains(&a.id) => {
                let first = self.replay.states_with(a.id, 0).next();
                first.is_none_or(|it| it.time == conflict.situation.end()).then_some(())?;
                let rest = self.after(a.id).unwrap_or_else(|| ", and none has come before".into());
                Some(format!(", which needs an earlier {}{rest}", self.name(a.id)))
            }
            RelationKind::Witness(a, b) | RelationKind::Equal(a, b) if a.id == event => {
                self.brought(b.id)
            }
            RelationKind::Equal(a, b) if b.id == event => self.brought(a.id),
            _ => None,
        })
    }

    fn brought(&mut self, event: EventId) -> Option<String> {
        (!self.events.contains(&event)).then_some(())?;
        Some(format!(", which brings {}{}", self.name(event), self.after(event)?))
    }

    fn by_rule(&mut self, event: EventId) -> Option<String> {
        let (Explainer { spec, english, .. }, conflict) = (self.explainer, self.conflict);
        let fired = conflict.cause.rules.iter().copied();
        let mut fired = fired.filter(|&it| !spec[it].is_guard() && spec[it].trigger.is_on(event));
        fired.find_map(|rule| {
            let name = english.rule_name(rule);
            if self.rules.contains(&rule) {
                conflict.certificate.as_ref().filter(|it| it.rests_on_an_end())?;
                return Some(format!(
                    ", which sets off {name} again, and so on for ever, whereas every trace ends"
                ));
            }
            self.rules.push(rule);
            let duties = spec[rule].norm.obligations();
            let told = duties.into_iter().find_map(|duty| self.duty(rule, duty));
            self.rules.pop();
            Some(format!(", which sets off {name}{}", told?))
        })
    }

    /// What comes of a duty of a rule that the chain has set off.
    fn duty(&mut self, rule: RuleId, duty: &Obligation) -> Option<String> {
        let (Explainer { spec, english, ties, .. }, event) = (self.explainer, duty.event.id);
        self.takes_part(duty).then_some(())?;
        let choice = if spec[rule].norm.has_alternatives() { "as one option " } else { "" };
        if duty.is_demand() {
            return Some(format!(
                ", which {choice}requires {}{}",
                self.name(event),
                self.after(event)?
            ));
        }
        let trigger = spec[rule].trigger.event_id()?;
        let demands = |other: &&RuleId| {
            spec[**other].norm.demands().any(|it| it.event.id == event && self.takes_part(it))
        };
        let clash = if event == trigger {
            ", that very event".to_owned()
        } else if ties.brings(trigger).contains(&event) {
            format!(", which comes with {}", self.name(trigger))
        } else if self.conflict.situation.states.last().is_some_and(|it| it.has(event)) {
            ", which has just happened".to_owned()
        } else {
            let other = self.conflict.cause.rules.iter().find(demands)?;
            format!(", which {} requires", english.rule_name(*other))
        };
        Some(format!(", which {choice}forbids {}{clash}", self.name(event)))
    }

    fn cases(&self) -> Option<String> {
        let (Explainer { english, replayer, .. }, Conflict { cause, situation, .. }) =
            (self.explainer, self.conflict);
        let choosers = self.open.iter().filter(|it| it.1.has_siblings).map(|it| it.0).unique();
        let is_now = |it: &Instance| {
            it.window.to == Some(situation.end().into()) && it.duty.fallback.is_none()
        };
        let last = situation.states.last()?;
        let events = self.open.iter().map(|it| it.1.duty.event.id).filter(|&it| !last.has(it));
        let events = events.sorted().dedup().collect_vec();
        let is_split = choosers.count() > 1 && self.open.iter().all(|it| is_now(&it.1));
        (is_split && cause.relations.is_empty() && (1..=MOST_CHOSEN).contains(&events.len()))
            .then_some(())?;
        let case = |chosen: Vec<EventId>| {
            let mut trace = situation.clone();
            chosen
                .iter()
                .for_each(|&it| trace.states.last_mut().into_iter().for_each(|s| s.add(it)));
            // A demand that a chosen event sets off may still be met later.
            let (closed, open) =
                (replayer.replay(&trace, Ending::Closed), replayer.replay(&trace, Ending::Open));
            let is_set_off = |rule: RuleId| {
                closed.spec[rule].trigger.events().iter().any(|it| chosen.contains(it))
            };
            let is_broken =
                |&&it: &&RuleId| !if is_set_off(it) { &open } else { &closed }.obeys(it);
            let broken = english.rule_name(*cause.rules.iter().find(is_broken)?);
            let names = list(chosen.iter().map(|&it| self.name(it)), "and");
            Some(match chosen.len() {
                0 => format!("doing nothing breaks {broken}"),
                count if count == events.len() => format!("doing {names} breaks {broken}"),
                _ => format!("doing only {names} breaks {broken}"),
            })
        };
        let cases: Option<Vec<_>> = events.iter().copied().powerset().map(case).collect();
        Some(cases?.join("; "))
    }

    /// Says why an `until` event that some rule demands is still no way out.
    fn endings_not_counted_on(&self) -> String {
        let Explainer { spec, ties, .. } = self.explainer;
        let ends = self.open.iter().filter(|it| self.takes_part(it.1.duty));
        let ends = ends.filter_map(|it| it.1.duty.until()).map(|it| it.id).unique();
        let is_demanded = |event: EventId| {
            spec.rules.iter().flat_map(|it| it.norm.demands()).any(|it| it.event.id == event)
        };
        let foreign = ends.filter(|&it| !ties.can_count_on(it) && is_demanded(it));
        let told = foreign.map(|it| {
            format!(
                " A rule demands {}, but it is the environment's and need not come.",
                self.name(it)
            )
        });
        told.take(MOST_CHAINS).join("")
    }
}
