//! Which rules could close a way out of which others. Only those are ever asked about together.

use itertools::Itertools;

use crate::spec::{Duty, DutyIndex, DutyKind, EventId, RuleId, Spec, Ties};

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
        let response = &self.spec[rule].response;
        let has_alternatives = response.has_alternatives();
        let (mut opponents, mut has_rivals, mut may_be_empty) = (Vec::new(), false, false);
        let mut has_two_ways = false;
        let mut oppose =
            |kind, events: Vec<EventId>| opponents.extend(self.duties.rules(kind, &events));
        for duty in response.duties() {
            let event = duty.event.id;
            if duty.kind == DutyKind::Demand {
                may_be_empty |= duty.limit.is_measured();
                let until = duty.until.map(|it| it.id).filter(|&it| self.ties.is_demanded(it));
                has_two_ways |= until.is_some();
                for event in [event].into_iter().chain(until) {
                    let rivals = self.ties.rivals(event);
                    has_rivals |= !rivals.is_empty();
                    oppose(DutyKind::Demand, rivals);
                    oppose(DutyKind::Prohibition, self.ties.brings(event));
                }
            } else if has_alternatives {
                // A prohibition with no alternative is met from the side of the demand.
                oppose(DutyKind::Demand, self.ties.brought_by(event));
            }
        }
        let may_clash_alone = has_rivals || may_be_empty || opponents.contains(&rule);
        let opens_late = |&other: &RuleId| {
            self.spec[other]
                .response
                .duties()
                .into_iter()
                .any(|duty: &Duty| duty.limit.opens_late())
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
}
