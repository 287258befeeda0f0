//! Lists what is due and what is forbidden.

use itertools::Itertools;

use crate::sleec::monitor::live::{Outcome, Run};
use crate::sleec::obligation::Way;
use crate::sleec::spec::{EventId, RuleId, Spec};
use crate::sleec::trace::Time;

/// Of firings whose windows are still to open, so many are listed for one duty, and the last.
const MOST_WINDOWS: usize = 8;

/// A demand or a prohibition that is in force.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Duty {
    pub rule: RuleId,
    pub event: EventId,
    pub is_demand: bool,
    /// Its first second, if that is still to come.
    pub from: Option<Time>,
    pub until: Option<EventId>,
    /// The events of the other demands that would do instead.
    pub alternatives: Vec<EventId>,
    /// Whether its firing can still be met if this duty fails.
    pub has_way_out: bool,
    pub is_guard: bool,
    /// Its last second.
    pub to: Option<Time>,
}

impl Duty {
    /// `None` for a prohibition whose window is empty. `ways` are all those of its firing.
    fn of(rule: RuleId, way: Way, ways: &[Way]) -> Option<Self> {
        let (duty, time) = (way.duty, |it: Option<i128>| Time::try_from(it?).ok());
        let others = ways.iter().map(|it| it.duty).filter(|it| it.id != duty.id && it.is_demand());
        (duty.is_demand() || way.opens.is_none() || time(way.opens).is_some()).then(|| Duty {
            rule,
            event: duty.event.id,
            is_demand: duty.is_demand(),
            from: time(way.opens),
            until: duty.until().map(|it| it.id),
            alternatives: others.map(|it| it.event.id).unique().collect(),
            has_way_out: ways.len() > 1 || duty.fallback.is_some(),
            is_guard: false,
            to: time(way.due),
        })
    }

    /// Of two that differ only in their ends, the one that says more: the first demand, or the last
    /// prohibition.
    #[expect(clippy::result_large_err, reason = "`coalesce` asks for this type")]
    fn merge(self, other: Self) -> Result<Self, (Self, Self)> {
        if (Duty { to: other.to, ..self.clone() }) != other {
            return Err((self, other));
        }
        let ends_first = self.to.unwrap_or(Time::MAX) <= other.to.unwrap_or(Time::MAX);
        Ok(if ends_first == self.is_demand { self } else { other })
    }
}

/// `run` and `outcome` are those of the open second `now`. The duty that ends first comes first.
pub(super) fn in_force(spec: &Spec, run: &Run, outcome: &Outcome, now: Time) -> Vec<Duty> {
    let of_firings = run.firings().flat_map(|(rule, firing)| {
        let each = firing.delays(MOST_WINDOWS).cartesian_product(&firing.ways);
        each.filter_map(move |(delay, way)| Duty::of(rule, way.delayed(delay.into()), &firing.ways))
    });
    let of_guards = outcome.guards.iter().filter_map(|&rule| {
        Some(Duty {
            rule,
            event: spec[rule].trigger.event_id()?,
            is_demand: false,
            from: None,
            until: None,
            alternatives: Vec::new(),
            has_way_out: false,
            is_guard: true,
            to: Some(now),
        })
    });
    let all = of_firings.chain(of_guards).sorted().coalesce(Duty::merge);
    all.sorted_by_key(|it| it.to.unwrap_or(Time::MAX)).collect()
}
