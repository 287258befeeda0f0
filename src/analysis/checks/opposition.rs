//! Which rules could close a way out of which others. Only those are ever asked about together.

use itertools::Itertools;

use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{DutyIndex, DutyKind, EventId, RuleId, Spec, Ties};

/// The most firings in a row whose alternatives one clash has to close.
const MOST_DEPTH: usize = 3;

/// The most duties that a formula may mention on the way there.
const LARGEST_FORMULA: usize = 20_000;

pub(super) struct Opposition<'o> {
    spec: &'o Spec,
    ties: &'o Ties<'o>,
    duties: &'o DutyIndex,
}

/// A rule of which a firing could have every way out closed.
pub(super) struct Root {
    pub rule: RuleId,
    /// The other rules that could close one, in order.
    pub opponents: Vec<RuleId>,
    /// Whether that could happen with no other rule.
    pub may_clash_alone: bool,
    /// Whether it could take more than one other rule.
    pub may_need_several: bool,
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
                // A prohibition with no alternative is met from the side of the demand.
                opponents.extend(self.against(DutyKind::Prohibition, event));
            }
        }
        let may_clash_alone = has_rivals || may_be_empty || opponents.contains(&rule);
        let opens_late = |&other: &RuleId| {
            self.spec[other]
                .norm
                .obligations()
                .into_iter()
                .any(|duty: &Obligation| duty.limit.opens_late())
        };
        let may_need_several =
            has_alternatives || has_two_ways || has_rivals || opponents.iter().any(opens_late);
        let opponents =
            opponents.into_iter().filter(|&other| other != rule).sorted().dedup().collect_vec();
        (may_clash_alone || !opponents.is_empty()).then_some(Root {
            rule,
            opponents,
            may_clash_alone,
            may_need_several,
        })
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
        if !blockers.iter().any(|&it| self.can_be_cornered(it)) {
            return None;
        }
        rules.retain(|&it| root.may_need_several || self.can_be_cornered(it));
        rules.push(root.rule);
        for _ in 0..MOST_DEPTH {
            let cornered = blockers.iter().filter(|&&it| self.can_be_cornered(it));
            let closers = cornered.flat_map(|&it| opposed(it, self.closers(it).concat()));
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
        let cornered = rules.iter().filter(|&&it| self.can_be_cornered(it)).collect_vec();
        let ways: usize = cornered.iter().map(|&&it| self.closers(it).len()).sum();
        let size = |depth: usize| ways.saturating_pow(depth as u32 + 1).saturating_mul(rules.len());
        (1..=cornered.len().min(MOST_DEPTH)).take_while(|&it| size(it) <= LARGEST_FORMULA).count()
    }

    /// Whether a firing has a choice of ways, two of which other duties could close.
    fn can_be_cornered(&self, rule: RuleId) -> bool {
        (self.spec[rule].norm.has_alternatives() || self.has_own_until(rule))
            && self.closers(rule).len() > 1
    }

    fn has_own_until(&self, rule: RuleId) -> bool {
        self.spec[rule]
            .norm
            .obligations()
            .into_iter()
            .any(|duty| self.ties.own_until(duty).is_some())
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
