//! All that the future needs to know of a run so far.

use std::rc::Rc;

use crate::sleec::monitor::agenda::OpenFiring;
use crate::sleec::monitor::force::Lasting;
use crate::sleec::monitor::past::History;
use crate::sleec::spec::{RelationId, RuleId};
use crate::sleec::trace::Time;

#[derive(Clone)]
pub(crate) struct Run<'s> {
    /// Each is one part of a firing, and its subject is the place of its rule.
    pub(super) open: Vec<Rc<OpenFiring<'s>>>,
    /// What higher rules have in force. The subject of each is the place of an obstacle.
    pub(super) watched: Vec<OpenFiring<'s>>,
    pub(super) lasting: Lasting,
    pub(super) history: History,
    /// For each relation, all that it needs of the past.
    pub(super) horizons: Vec<i128>,
}

impl<'s> Run<'s> {
    pub fn firings(&self) -> impl Iterator<Item = (RuleId, &OpenFiring<'s>)> {
        self.open.iter().map(|it| (RuleId::new(it.subject), &**it))
    }

    /// The firings that only a demand with no deadline can meet.
    pub fn waiting(&self) -> impl Iterator<Item = (RuleId, &OpenFiring<'s>)> {
        self.firings().filter(|(_, it)| it.ways.iter().all(|way| way.is_endless_demand()))
    }

    /// The instant before which a relation's condition must hold, or its second event may happen.
    pub fn horizon(&self, relation: RelationId) -> i128 {
        self.horizons[relation.index()]
    }

    /// The first instant at which a window opens or closes, or a `becomes true` can fire by itself.
    pub(super) fn next_alarm(&self) -> Option<Time> {
        let open = self.open.iter().map(|it| &**it).chain(&self.watched);
        open.filter_map(OpenFiring::alarm).chain(self.history.alarm).min()
    }

    /// The first such instant at which time alone can break a rule or start a demand.
    pub fn next_deadline(&self) -> Option<Time> {
        let asking = self.open.iter().filter(|it| it.ways.iter().any(|way| way.duty.is_demand()));
        asking.filter_map(|it| it.alarm()).chain(self.history.alarm).min()
    }
}
