//! Which rules could block which others. The situational check asks only about those together.
//!
//! A *way* is one means of meeting a response: a duty, an `else` branch, a fallback or an `until`
//! event. A duty of another firing *closes* a way if both cannot be met.

use itertools::Itertools;

use crate::sleec::obligation::Node;
use crate::sleec::spec::{DutyIndex, DutyKind, EventId, RuleId, Spec, Ties};

/// The longest chain of firings in which each has its alternatives closed by the next.
const MOST_DEPTH: usize = 3;

/// The most duties that the formula for such a chain may mention.
const LARGEST_FORMULA: usize = 20_000;

/// A search slows down quickly as it gets more closers of one way than this.
const TEAM: usize = 6;

pub(super) struct Opposition<'o> {
    spec: &'o Spec,
    ties: &'o Ties<'o>,
    duties: &'o DutyIndex,
}

/// A rule that could fire and then have every way of meeting its response closed.
pub(super) struct Root {
    pub rule: RuleId,
    /// The other rules that could close one of its ways, sorted.
    pub opponents: Vec<RuleId>,
    /// Whether its ways could all be closed with no other rule.
    pub may_clash_alone: bool,
    /// Whether closing them all could take more than one other rule. Rivals do not make it so: unless
    /// their windows open late, they block only the last instant of a situation, for which one is enough.
    pub may_need_several: bool,
    /// Whether an event that it demands excludes others.
    has_rivals: bool,
    /// The rules, perhaps itself among them, that could be in a clash which the formula would miss.
    pub unseen: Vec<RuleId>,
}

impl<'o> Opposition<'o> {
    pub fn new(spec: &'o Spec, ties: &'o Ties<'o>, duties: &'o DutyIndex) -> Self {
        Opposition { spec, ties, duties }
    }

    pub fn root(&self, rule: RuleId) -> Option<Root> {
        let norm = &self.spec[rule].norm;
        let has_alternatives = norm.has_alternatives();
        let (mut opponents, mut has_rivals, mut may_be_empty) = (Vec::new(), false, false);
        let mut has_two_ways = false;
        for duty in norm.obligations() {
            let event = duty.event.id;
            if duty.is_demand() {
                may_be_empty |= duty.limit.is_measured();
                let until = self.ties.own_until(duty);
                has_two_ways |= until.is_some();
                for event in [event].into_iter().chain(until) {
                    has_rivals |= !self.ties.rivals(event).is_empty();
                    opponents.extend(self.against(DutyKind::Demand, event));
                }
            } else if has_alternatives {
                // A clash with a plain prohibition is found with the demand's rule as the root.
                opponents.extend(self.against(DutyKind::Prohibition, event));
            }
        }
        let may_clash_alone = has_rivals || may_be_empty || opponents.contains(&rule);
        let may_need_several =
            has_alternatives || has_two_ways || opponents.iter().any(|&it| self.opens_late(it));
        let opponents =
            opponents.into_iter().filter(|&other| other != rule).sorted().dedup().collect_vec();
        let may_clash = may_clash_alone || !opponents.is_empty();
        // A priority settles the question between two rules, unless one of them has further ways.
        let gives_way =
            |lower: RuleId, to| self.spec[lower].norm.obstacles().any(|it| it.rule == to);
        let (settled, opponents): (Vec<_>, Vec<_>) =
            opponents.into_iter().partition(|&it| gives_way(rule, it) || gives_way(it, rule));
        let all = || [rule].into_iter().chain(opponents.iter().chain(&settled).copied());
        let has_ways = |&it: &RuleId| self.spec[it].norm.has_alternatives();
        let is_open =
            !settled.is_empty() && (may_need_several || has_rivals || settled.iter().any(has_ways));
        let may_miss = is_open || all().any(|it| self.has_unseen_duty(it));
        let unseen = all().filter(|_| may_miss).collect_vec();
        (may_clash || may_miss).then_some(Root {
            rule,
            opponents,
            may_clash_alone,
            may_need_several,
            has_rivals,
            unseen,
        })
    }

    /// Whether an `every`, or a duty after `if overridden`, could be closed.
    fn has_unseen_duty(&self, rule: RuleId) -> bool {
        let norm = &self.spec[rule].norm;
        let after = norm.if_overridden().filter(|_| norm.may_give_way());
        let recurring = norm.obligations().into_iter().filter(|it| it.is_recurring());
        after.into_iter().flat_map(Node::obligations).chain(recurring).any(|duty| {
            duty.is_demand()
                && (duty.limit.is_measured() || !self.ties.rivals(duty.event.id).is_empty())
                || !self.against(duty.polarity(), duty.event.id).is_empty()
        })
    }

    /// Splits some opponents into smaller sets, such that each clash among them lies within one. That works
    /// where one rule is enough to close a way, since each set then needs only some of a way's closers.
    pub fn teams(&self, root: &Root, opponents: Vec<RuleId>) -> Vec<Vec<RuleId>> {
        let has_late_window = opponents.iter().chain([&root.rule]).any(|&it| self.opens_late(it));
        let needs_several = root.has_rivals || self.has_own_until(root.rule) || has_late_window;
        let ways = self.closers(root.rule);
        let sole_closers = (0..ways.len()).map(|way| {
            let closes_just_it =
                |it: &RuleId| ways.iter().positions(|all| all.contains(it)).eq([way]);
            opponents.iter().copied().filter(closes_just_it).collect_vec()
        });
        let most = sole_closers.filter(|it| it.len() > TEAM).max_by_key(Vec::len);
        let Some(most) = most.filter(|_| !needs_several) else { return vec![opponents] };
        let rest = opponents.iter().copied().filter(|it| !most.contains(it)).collect_vec();
        most.chunks(TEAM).map(|some| [some, &rest].concat()).collect()
    }

    fn opens_late(&self, rule: RuleId) -> bool {
        self.spec[rule].norm.obligations().iter().any(|it| it.limit.opens_late())
    }

    /// The rules that could close a way of the root once their own alternatives are closed, with all
    /// that could close those. `is_open` says whether two rules are still worth asking about.
    pub fn with_alternatives(
        &self,
        root: &Root,
        is_open: impl Fn(RuleId, RuleId) -> bool,
    ) -> Option<Vec<RuleId>> {
        let opposed = |rule: RuleId, others: Vec<RuleId>| {
            let is_open = &is_open;
            others.into_iter().filter(move |&it| is_open(rule, it) && is_open(root.rule, it))
        };
        let mut rules = opposed(root.rule, root.opponents.clone()).collect_vec();
        let mut blockers = rules.clone();
        blockers.extend(self.has_own_until(root.rule).then_some(root.rule));
        if !blockers.iter().any(|&it| self.can_lose_choice(it)) {
            return None;
        }
        rules.retain(|&it| root.may_need_several || root.has_rivals || self.can_lose_choice(it));
        rules.push(root.rule);
        for _ in 0..MOST_DEPTH {
            let with_choice = blockers.iter().filter(|&&it| self.can_lose_choice(it));
            let closers = with_choice.flat_map(|&it| opposed(it, self.closers(it).concat()));
            blockers = closers.filter(|it| !rules.contains(it)).sorted().dedup().collect();
            rules.extend(&blockers);
            if rules.len() > LARGEST_FORMULA.isqrt() {
                return None;
            }
        }
        rules.sort_unstable();
        Some(rules)
    }

    /// How deep to follow alternatives among these rules. The formula grows by a factor each time.
    pub fn depth(&self, rules: &[RuleId]) -> usize {
        let with_choice = rules.iter().filter(|&&it| self.can_lose_choice(it)).collect_vec();
        let ways: usize = with_choice.iter().map(|&&it| self.closers(it).len()).sum();
        let size = |depth: usize| ways.saturating_pow(depth as u32 + 1).saturating_mul(rules.len());
        (1..=with_choice.len().min(MOST_DEPTH))
            .take_while(|&it| size(it) <= LARGEST_FORMULA)
            .count()
    }

    /// Whether a firing has a choice of ways, two of which other duties could close.
    fn can_lose_choice(&self, rule: RuleId) -> bool {
        (self.spec[rule].norm.has_alternatives() || self.has_own_until(rule))
            && self.closers(rule).len() > 1
    }

    fn has_own_until(&self, rule: RuleId) -> bool {
        self.spec[rule].norm.obligations().iter().any(|it| self.ties.own_until(it).is_some())
    }

    /// For each way of a rule that could be closed, the rules that could close it.
    fn closers(&self, rule: RuleId) -> Vec<Vec<RuleId>> {
        let ways = self.spec[rule].norm.obligations().into_iter().flat_map(|duty| {
            let until = self.ties.own_until(duty).map(|until| (DutyKind::Demand, until));
            [(duty.polarity(), duty.event.id)].into_iter().chain(until)
        });
        let closers = |(kind, event)| {
            let rules = self.against(kind, event);
            let has_rivals = kind == DutyKind::Demand && !self.ties.rivals(event).is_empty();
            (has_rivals || !rules.is_empty()).then_some(rules)
        };
        ways.filter_map(closers).collect()
    }

    /// The rules with a duty that could close a duty of this kind on this event.
    fn against(&self, kind: DutyKind, event: EventId) -> Vec<RuleId> {
        let rules = |kind, events: Vec<EventId>| self.duties.rules(kind, &events).collect_vec();
        match kind {
            DutyKind::Prohibition => rules(DutyKind::Demand, self.ties.brought_by(event)),
            DutyKind::Demand => {
                let rivals = rules(DutyKind::Demand, self.ties.rivals(event));
                [rivals, rules(DutyKind::Prohibition, self.ties.brings(event))].concat()
            }
        }
    }
}
