//! When a firing gives way to a higher rule. `docs/priority-encoding.md` gives the equations.
//!
//! A *leaf* is an obligation with no fallback. Only leaves are excused.

use super::clause::Role;
use super::fold::{Fold, Ways};
use super::response::{Status, origin_of};
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Kind, Node, Norm, Obligation};
use crate::sleec::spec::{Obstacle, Rule, RuleId};

const NONE: Origin = Origin::NONE;

/// Of an obligation and the instant at which it starts.
type Claim<'c> = &'c dyn Fn(&Obligation, &Term) -> Formula;

fn has_no_deadline(duty: &Obligation) -> bool {
    duty.is_demand() && duty.is_endless()
}

/// Calls `with` on what a rule asks, which for a guard is its prohibition.
fn with_node(norm: &Norm, with: impl FnOnce(&Node) -> Formula) -> Formula {
    match norm {
        Norm::Response(node) => with(node),
        Norm::Guard(prohibition) => with(&Node::One(prohibition.clone())),
    }
}

impl Writer<'_> {
    pub fn firing_that_may_give_way(&self, norm: &Norm, start: &Term, status: Status) -> Formula {
        with_node(norm, |node| self.giving_way(node, norm.if_overridden(), start, status))
    }

    /// A firing gives way, there is a state at that instant, and a formula holds there.
    pub fn after_giving_way(
        &self,
        norm: &Norm,
        start: &Term,
        then: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        with_node(norm, |node| {
            Formula::all([
                self.response(node, start, Status::Broken),
                self.leaves(node, start, Ways::All, &|leaf, at| self.is_excused(leaf, at, None)),
                self.at_giving_way(node, start, then),
            ])
        })
    }

    fn giving_way(
        &self,
        node: &Node,
        then: Option<&Node>,
        start: &Term,
        status: Status,
    ) -> Formula {
        let plain = self.response(node, start, status);
        if !node.obligations().iter().any(|it| it.may_be_excused) {
            return plain;
        }
        let goes_on = then.map(|then| {
            self.at_giving_way(node, start, &|time| self.giving_way(then, None, time, status))
        });
        let excused = || {
            self.leaves(node, start, Ways::All, &|leaf, start| self.is_excused(leaf, start, None))
        };
        if status != Status::Broken {
            return Formula::any([plain, Formula::all([excused()].into_iter().chain(goes_on))]);
        }
        let unexcused =
            self.leaves(node, start, Ways::One, &|leaf, start| self.is_unexcused(leaf, start));
        let broken_later = goes_on.map(|it| Formula::all([excused(), it]));
        Formula::all([plain, Formula::any([unexcused].into_iter().chain(broken_later))])
    }

    /// Some firing fails, and at a failure of one of its leaves one of these rules is in the way.
    pub fn blocked_by(&self, rule: &Rule, higher: &[RuleId]) -> Formula {
        self.some_firing(&rule.trigger, |start| self.firing_is_blocked(&rule.norm, higher, start))
    }

    /// The firing at `start` gives way, and this rule is among those in its way.
    pub fn gives_way_to(&self, norm: &Norm, higher: RuleId, start: &Term) -> Formula {
        let is_excused = with_node(norm, |node| {
            self.leaves(node, start, Ways::All, &|leaf, at| self.is_excused(leaf, at, None))
        });
        Formula::all([is_excused, self.firing_is_blocked(norm, &[higher], start)])
    }

    fn firing_is_blocked(&self, norm: &Norm, higher: &[RuleId], start: &Term) -> Formula {
        let is_blocked = |leaf: &Obligation, start: &Term| {
            let obstacles = || leaf.obstacles.iter().filter(|it| higher.contains(&it.rule));
            match has_no_deadline(leaf) {
                true => Formula::any(obstacles().map(|it| self.bars(it, None))),
                false => self.some_failure(leaf, start, &|time| {
                    Formula::any(obstacles().map(|it| self.is_in_the_way(it, time)))
                }),
            }
        };
        let fails = |node: &Node, start: &Term| {
            Formula::all([
                self.response(node, start, Status::Broken),
                self.leaves(node, start, Ways::One, &is_blocked),
            ])
        };
        with_node(norm, |node| {
            let later = norm.if_overridden().map(|then| {
                let is_broken = self.response(node, start, Status::Broken);
                Formula::all([
                    is_broken,
                    self.at_giving_way(node, start, &|time| fails(then, time)),
                ])
            });
            Formula::any([fails(node, start)].into_iter().chain(later))
        })
    }

    /// A claim holds of one leaf that the response reaches by failing, or of all.
    fn leaves(&self, node: &Node, start: &Term, ways: Ways, claim: Claim) -> Formula {
        self.reached(node, start, ways, &|_, _| Formula::TRUE, claim)
    }

    /// The same, where `passed` holds of each demand with no deadline whose fallback is on the way.
    fn reached(
        &self,
        node: &Node,
        start: &Term,
        ways: Ways,
        passed: Claim,
        claim: Claim,
    ) -> Formula {
        let claim = &|duty: &Obligation| match duty.fallback.as_deref() {
            None => claim(duty, start),
            Some(next) if has_no_deadline(duty) => {
                Formula::all([passed(duty, start), self.reached(next, start, ways, passed, claim)])
            }
            Some(next) => {
                self.at_failure(duty, start, |time| self.reached(next, time, ways, passed, claim))
            }
        };
        Fold { writer: self, start: Some(start), ways, claim }.over(node)
    }

    /// A claim holds of each instant at which a leaf fails. It has a deadline, or is a prohibition.
    fn each_failure(
        &self,
        leaf: &Obligation,
        start: &Term,
        claim: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        let (window, event, origin) =
            (self.window(&leaf.limit, start), leaf.event.id, origin_of(leaf));
        match leaf.kind {
            Kind::Recurring(_) => self.each_miss(leaf, start, claim),
            Kind::Demand | Kind::DemandUntil(_) => {
                self.is_missed(leaf, start).implies(self.at_due(leaf, start, &window, claim))
            }
            Kind::Prohibition if window.is_instant => {
                self.happens(event, start, origin).implies(claim(start))
            }
            Kind::Prohibition | Kind::ProhibitionUntil(_) => self.whenever(event, origin, |time| {
                Formula::any([
                    !window.contains(time),
                    self.ends(leaf, start, Some(time)),
                    claim(time),
                ])
            }),
        }
    }

    fn some_failure(
        &self,
        leaf: &Obligation,
        start: &Term,
        claim: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        !self.each_failure(leaf, start, &|time| !claim(time))
    }

    /// Each failure of a leaf is excused, or each up to an instant.
    fn is_excused(&self, leaf: &Obligation, start: &Term, up_to: Option<&Term>) -> Formula {
        match leaf.obstacles.is_empty() {
            true => Formula::FALSE,
            false if has_no_deadline(leaf) => self.is_barred(leaf, None),
            false => self.each_failure(leaf, start, &|time| {
                let is_later = up_to.map(|last| last.clone().less(time.clone(), NONE));
                Formula::any(is_later.into_iter().chain([self.is_blocked(leaf, time)]))
            }),
        }
    }

    /// Of a leaf that fails. This is not the negation of the last: a guard's condition needs a state.
    fn is_unexcused(&self, leaf: &Obligation, start: &Term) -> Formula {
        let needs_state = leaf.obstacles.iter().any(|it| {
            self.spec[it.rule].is_guard_of(it) && self.spec[it.rule].trigger.condition.is_some()
        });
        match leaf.obstacles.is_empty() {
            true => Formula::TRUE,
            false if has_no_deadline(leaf) => !self.is_barred(leaf, None),
            false => self.some_failure(leaf, start, &|time| {
                let has_state = needs_state.then(|| self.has_state(time, NONE));
                Formula::all(has_state.into_iter().chain([!self.is_blocked(leaf, time)]))
            }),
        }
    }

    /// There is a state at the instant at which the last leaf first fails, and a formula holds there.
    /// A demand with no deadline is taken to fail when it is first barred.
    fn at_giving_way(&self, node: &Node, start: &Term, then: &dyn Fn(&Term) -> Formula) -> Formula {
        if let Node::One(only) = node
            && only.fallback.is_none()
            && !has_no_deadline(only)
        {
            return self.at_failure(only, start, then);
        }
        self.some_state(|time| {
            let is_unmet = |duty: &Obligation, start: &Term| {
                let so_far = Window { to: Some(time.clone()), ..Window::onwards(start, NONE) };
                !Formula::any([
                    self.occurs(duty.event.id, origin_of(duty), &so_far),
                    self.ends(duty, start, Some(time)),
                ])
            };
            let has_failed =
                |leaf: &Obligation, start: &Term, by: &Term| match has_no_deadline(leaf) {
                    true => Formula::all([
                        start.clone().at_most(by.clone(), NONE),
                        is_unmet(leaf, start),
                        self.is_barred(leaf, Some(by)),
                    ]),
                    false => {
                        self.some_failure(leaf, start, &|at| at.clone().at_most(by.clone(), NONE))
                    }
                };
            let before = time.clone() + Term::Constant(-1);
            Formula::all([
                self.reached(node, start, Ways::All, &is_unmet, &|leaf, start| {
                    has_failed(leaf, start, time)
                }),
                self.leaves(node, start, Ways::One, &|leaf, start| {
                    !has_failed(leaf, start, &before)
                }),
                then(time),
            ])
        })
    }

    fn is_blocked(&self, leaf: &Obligation, time: &Term) -> Formula {
        Formula::any(leaf.obstacles.iter().map(|it| self.is_in_the_way(it, time)))
    }

    fn is_barred(&self, leaf: &Obligation, by: Option<&Term>) -> Formula {
        Formula::any(leaf.obstacles.iter().map(|it| self.bars(it, by)))
    }

    /// The higher rule has such a prohibition or guard in force at an instant, or such a demand met.
    pub fn is_in_the_way(&self, obstacle: &Obstacle, time: &Term) -> Formula {
        let higher = &self.spec[obstacle.rule];
        let guards = higher.is_guard_of(obstacle).then(|| {
            let holds = |it| {
                Formula::all([
                    self.has_state(time, NONE),
                    self.condition(it, time, Role::Condition),
                ])
            };
            Formula::all(higher.trigger.condition.as_ref().map(holds))
        });
        let in_force =
            self.some_in_force(obstacle, &|duty, start| self.takes_effect(duty, start, time));
        Formula::any(guards.into_iter().chain([in_force]))
    }

    /// A prohibition is in force at an instant, or a demand is met then.
    pub fn takes_effect(&self, duty: &Obligation, start: &Term, time: &Term) -> Formula {
        let (window, event, origin) =
            (self.window(&duty.limit, start), duty.event.id, origin_of(duty));
        let not_sooner = |other: &Term| time.clone().at_most(other.clone(), origin);
        let is_first = || match window.is_instant {
            true => Formula::TRUE,
            false => self
                .whenever(event, origin, |other| window.contains(other).implies(not_sooner(other))),
        };
        let happens = || self.happens(event, time, origin);
        let hands_over = duty.fallback.is_some();
        let parts = match duty.kind {
            Kind::Demand | Kind::DemandUntil(_) => {
                [Some(happens()), Some(window.contains(time)), Some(is_first())]
            }
            Kind::Prohibition | Kind::ProhibitionUntil(_) => {
                [None, Some(window.contains(time)), hands_over.then(is_first)]
            }
            Kind::Recurring(_) => [
                Some(happens()),
                Some(self.in_a_period(duty, start, time)),
                hands_over.then(|| self.each_miss(duty, start, &not_sooner)),
            ],
        };
        Formula::all(parts.into_iter().flatten().chain([!self.ends(duty, start, Some(time))]))
    }

    /// The higher rule starts such a prohibition that never ends, at any time or by an instant.
    fn bars(&self, obstacle: &Obstacle, by: Option<&Term>) -> Formula {
        let higher = &self.spec[obstacle.rule];
        if higher.is_guard_of(obstacle) && higher.trigger.condition.is_none() {
            return Formula::TRUE;
        }
        self.some_in_force(obstacle, &|duty, start| {
            let in_time = by.map(|by| start.clone().at_most(by.clone(), NONE));
            let is_kept = duty
                .fallback
                .as_ref()
                .map(|_| !self.settled(duty, start, &self.window(&duty.limit, start)));
            let lasts = [Formula::Constant(duty.is_endless()), !self.ends(duty, start, None)];
            Formula::all(lasts.into_iter().chain(in_time).chain(is_kept))
        })
    }

    /// A claim holds of one of the duties that an obstacle stands for and that the trace starts.
    fn some_in_force(&self, obstacle: &Obstacle, claim: Claim) -> Formula {
        let Rule { trigger, norm, .. } = &self.spec[obstacle.rule];
        self.some_firing(trigger, |start| {
            let then = norm.if_overridden().filter(|_| norm.has_after_giving_way(obstacle));
            let later = then.map(|then| {
                with_node(norm, |node| {
                    self.at_giving_way(node, start, &|time| {
                        let so_far = |leaf: &Obligation, start: &Term| {
                            self.is_excused(leaf, start, Some(time))
                        };
                        Formula::all([
                            self.leaves(node, start, Ways::All, &so_far),
                            self.started(then, time, obstacle, claim),
                        ])
                    })
                })
            });
            Formula::any(
                norm.response()
                    .map(|it| self.started(it, start, obstacle, claim))
                    .into_iter()
                    .chain(later),
            )
        })
    }

    fn started(&self, node: &Node, start: &Term, obstacle: &Obstacle, claim: Claim) -> Formula {
        let claim = &|duty: &Obligation| {
            let later = duty.fallback.as_deref().filter(|it| it.has(obstacle)).map(|next| {
                let then = |time: &Term| self.started(next, time, obstacle, claim);
                if has_no_deadline(duty) { then(start) } else { self.at_failure(duty, start, then) }
            });
            Formula::any(duty.is(obstacle).then(|| claim(duty, start)).into_iter().chain(later))
        };
        Fold { writer: self, start: Some(start), ways: Ways::One, claim }.over(node)
    }
}
