//! What one second does to the firings of a rule.

use super::ast::*;
use super::duty::{Clauses, Duty, Turn};
use super::force::{Bar, Obstacles};
use super::memory::Recalled;
use super::step::Second;
use super::trace::Events;

/// A firing that is not met yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Firing {
    /// The duties that have not failed. Any one of them would meet the firing.
    open: Vec<Duty>,
    /// `None` once it cannot give way.
    excused: Option<Excused>,
}

/// What is known of a firing whose failures have all been excused so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Excused {
    /// The prohibitions and the demands with `every` that have failed, and can fail again.
    watched: Vec<Duty>,
    /// Whether an `if overridden` has still to start.
    has_sequel: bool,
    /// Once only demands with no deadline are open, the instant at which the firing gives way turns
    /// on which bars never end. These are the instants that it can still be, the earliest first.
    candidates: Vec<Candidate>,
    /// Whether the last second ruled out the earliest candidate.
    is_shaken: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Candidate {
    /// The bars that have stood since that instant.
    bars: Vec<Bar>,
    /// What is left of the `if overridden` from that instant, or `None` if it is not met.
    sequel: Option<Vec<Firing>>,
}

/// What a second leaves of some firings.
#[derive(Default)]
struct Left {
    firings: Vec<Firing>,
    is_broken: bool,
    /// Whether a firing with an `if overridden` gives way now, by the trace so far.
    gives_way: bool,
}

impl Left {
    fn obeyed(mut self) -> Option<Vec<Firing>> {
        self.firings.sort_unstable();
        self.firings.dedup();
        (!self.is_broken).then_some(self.firings)
    }
}

/// Judges the firings of one rule in one second.
pub struct Judge<'s> {
    pub clauses: &'s Clauses<'s>,
    pub second: &'s Second,
    pub now: Option<&'s Recalled<'s>>,
    /// `None` if no rule overrides this one.
    pub obstacles: Option<Obstacles>,
    /// Whether the rule is read only for what it has in force.
    pub is_higher: bool,
}

impl Judge<'_> {
    /// The firings that are left, or `None` if one can no longer be met.
    pub fn obeyed(&self, firings: &[Firing]) -> Option<Vec<Firing>> {
        self.step(firings, self.clauses.rule.if_overridden.as_ref()).obeyed()
    }

    /// The firings that may yet start the `if overridden`, and whether one does so now.
    pub fn overridden(&self, firings: &[Firing]) -> (Vec<Firing>, bool) {
        let Left { mut firings, gives_way, .. } = self.step(firings, None);
        firings.retain(|firing| firing.excused.as_ref().is_some_and(|it| it.has_sequel));
        firings.sort_unstable();
        firings.dedup();
        (firings, gives_way)
    }

    /// `sequel` is the `if overridden`, if it has to be met.
    fn step(&self, firings: &[Firing], sequel: Option<&Response>) -> Left {
        let mut left = self.continued(firings, sequel);
        let Clauses { spec, rule, .. } = *self.clauses;
        if self.now.is_some_and(|now| spec.fires(&rule.trigger, now)) {
            let mut firing = self.fresh(rule.if_overridden.is_some());
            if rule.guarded().is_some_and(|event| !self.excuses(true, event)) {
                firing.excused = None;
            }
            if !rule.response.as_ref().is_some_and(|it| self.start(it, &mut firing)) {
                self.settle(firing, sequel, &mut left);
            }
        }
        left
    }

    fn fresh(&self, has_sequel: bool) -> Firing {
        let excused = self.obstacles.as_ref().map(|_| Excused { has_sequel, ..Excused::default() });
        Firing { open: Vec::new(), excused }
    }

    fn continued(&self, firings: &[Firing], sequel: Option<&Response>) -> Left {
        let mut left = Left::default();
        for before in firings {
            let mut firing = Firing { open: Vec::new(), excused: before.excused.clone() };
            let watched = firing.excused.as_mut().map(|it| std::mem::take(&mut it.watched));
            for duty in watched.into_iter().flatten() {
                self.watch(duty, &self.clauses.turn(duty, self.second), &mut firing);
            }
            if !before.open.iter().any(|&duty| self.advance(duty, &mut firing)) {
                self.settle(firing, sequel, &mut left);
            }
        }
        left
    }

    /// Whether a response that starts now is met at once. If not, its duties join the firing.
    fn start(&self, response: &Response, firing: &mut Firing) -> bool {
        let Some(now) = self.now else {
            // A fallback is met or excused only through a state at its hand-over.
            firing.excused = None;
            return false;
        };
        let mut duties = Vec::new();
        self.clauses.begin(response, now, &mut duties)
            || duties.into_iter().any(|duty| self.advance(duty, firing))
    }

    /// Whether this second meets the duty. If not, what remains of it joins the firing.
    fn advance(&self, duty: Duty, firing: &mut Firing) -> bool {
        let turn = self.clauses.turn(duty, self.second);
        match (turn.fails, &self.clauses.simple(duty).otherwise, turn.rest) {
            (true, Some(fallback), _) => return self.start(fallback, firing),
            (true, None, _) => self.watch(duty, &turn, firing),
            (false, _, Some(rest)) if !self.is_pending(rest) => firing.open.push(rest),
            (false, ..) => return true,
        }
        false
    }

    /// Whether a duty that has not failed counts as met. A higher rule's demand with no deadline
    /// gives way as soon as it is barred, even in the last state of a situation.
    fn is_pending(&self, duty: Duty) -> bool {
        self.second.is_open && !(self.is_higher && self.clauses.is_endless_demand(duty))
    }

    /// Follows a duty with no fallback from its first failure on.
    fn watch(&self, duty: Duty, turn: &Turn, firing: &mut Firing) {
        let simple = self.clauses.simple(duty);
        if turn.fails && !self.excuses(simple.forbidden, simple.event) {
            firing.excused = None;
        }
        firing.excused.iter_mut().for_each(|it| it.watched.extend(turn.rest));
    }

    fn excuses(&self, forbidden: bool, event: Event) -> bool {
        let spec = self.clauses.spec;
        self.obstacles.as_ref().is_some_and(|obstacles| match forbidden {
            true => obstacles.call_for(spec, event),
            false => obstacles.block(spec, event),
        })
    }

    /// Adds to `left` what remains of a firing that this second has not met.
    fn settle(&self, mut firing: Firing, sequel: Option<&Response>, left: &mut Left) {
        let Firing { open, excused } = &mut firing;
        open.sort_unstable();
        let Some(excused) = excused else {
            left.is_broken |= open.is_empty();
            return left.firings.push(firing);
        };
        excused.watched.sort_unstable();
        let sequel = sequel.filter(|_| excused.has_sequel);
        if open.is_empty() {
            left.gives_way |= std::mem::take(&mut excused.has_sequel);
            self.start_sequel(sequel, left);
            if excused.watched.is_empty() {
                return;
            }
        } else if open.iter().all(|&duty| self.clauses.is_endless_demand(duty)) {
            left.gives_way |= self.renew_candidates(open, excused, sequel) && excused.has_sequel;
        }
        left.firings.push(firing);
    }

    fn start_sequel(&self, sequel: Option<&Response>, left: &mut Left) {
        let mut firing = self.fresh(false);
        if sequel.is_some_and(|it| !self.start(it, &mut firing)) {
            self.settle(firing, None, left);
        }
    }

    /// Brings the candidates up to this second, and says whether it is now the earliest of them.
    fn renew_candidates(
        &self,
        open: &[Duty],
        excused: &mut Excused,
        sequel: Option<&Response>,
    ) -> bool {
        let leaves =
            open.iter().map(|&it| self.clauses.simple(it)).filter(|it| it.otherwise.is_none());
        let needs: Vec<Events> = leaves.map(|it| self.clauses.spec.brings(it.event)).collect();
        let bar_all =
            |bars: &[Bar]| needs.iter().all(|it| bars.iter().any(|bar| it.has(bar.event)));
        let bars = self.obstacles.iter().flat_map(|it| &it.bars).copied();
        let bars: Vec<Bar> = bars.filter(|bar| needs.iter().any(|it| it.has(bar.event))).collect();

        let Excused { candidates, is_shaken, .. } = excused;
        for it in candidates.iter_mut() {
            it.bars.retain(|bar| bars.contains(bar));
            it.sequel =
                it.sequel.take().and_then(|firings| self.continued(&firings, None).obeyed());
        }
        *is_shaken = candidates.first().is_some_and(|it| !bar_all(&it.bars));
        candidates.retain(|it| bar_all(&it.bars));
        let is_earliest = candidates.is_empty() && bar_all(&bars);
        if bar_all(&bars) {
            let mut left = Left::default();
            self.start_sequel(sequel, &mut left);
            candidates.push(Candidate { bars, sequel: left.obeyed() });
        }
        // Of two with the same bars, the later one is never the earliest.
        candidates.dedup_by(|later, earlier| later.bars == earlier.bars);
        is_earliest
    }
}

/// A firing of which only demands with no deadline are open.
pub struct Wait {
    /// Any one of these would meet it.
    pub demands: Vec<Duty>,
    /// Whether higher rules went on barring it in the last second. It is obeyed if they always do.
    pub is_barred: bool,
}

pub fn waits(clauses: &Clauses, firings: &[Firing]) -> Vec<Wait> {
    let mut all = Vec::new();
    for Firing { open, excused } in firings {
        if open.is_empty() || !open.iter().all(|&duty| clauses.is_endless_demand(duty)) {
            continue;
        }
        let sequel = excused.as_ref().and_then(|it| it.candidates.first()?.sequel.as_ref());
        let is_barred = sequel.is_some() && excused.as_ref().is_some_and(|it| !it.is_shaken);
        all.push(Wait { demands: open.clone(), is_barred });
        for mut wait in sequel.into_iter().flat_map(|it| waits(clauses, it)) {
            wait.demands.extend(open);
            all.push(wait);
        }
    }
    all
}

/// The firings of a rule that nothing overrides, without those that are met whenever another is.
pub fn reduced(clauses: &Clauses, firings: Vec<Firing>) -> Vec<Firing> {
    let implies = |a: &Firing, b: &Firing| {
        a.open.iter().all(|&a| b.open.iter().any(|&b| clauses.implies(a, b)))
    };
    let mut kept: Vec<Firing> = Vec::new();
    for firing in firings {
        if !kept.iter().any(|other| implies(other, &firing)) {
            kept.retain(|other| !implies(&firing, other));
            kept.push(firing);
        }
    }
    kept
}
