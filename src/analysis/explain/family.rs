//! Conflicts that differ only in which rule closes each way out are a *family*, and are told once.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::clauses::clauses_in;
use super::{Detail, Diagnosis, Explainer};
use crate::analysis::checks::{Check, Conflict, Realizability};
use crate::base::wording::list;
use crate::sleec::spec::{DutyKind, EventId, RuleId};

/// A conflict of two rules has only one way out to close, and is a decision of its own.
const FEWEST_RULES: usize = 3;

/// What a rule demands and forbids in a conflict.
type Role = Vec<(DutyKind, EventId)>;

pub(super) struct Family<'c> {
    /// The member that is told, and its place in `Findings::conflicts`.
    pub conflict: &'c Conflict,
    place: usize,
    /// For each role, the rules that can play it, that member's first. Every choice is a conflict.
    casts: Vec<Vec<RuleId>>,
}

impl Family<'_> {
    fn size(&self) -> usize {
        self.casts.iter().map(Vec::len).product()
    }

    /// ", and 8 more like it", or nothing.
    pub fn others(&self) -> String {
        match self.size() {
            1 => String::new(),
            size => format!(", and {} more like it", size - 1),
        }
    }
}

impl Explainer<'_> {
    /// The families, in the order of their first members.
    pub(super) fn families<'c>(
        &self,
        conflicts: Vec<(usize, &'c Conflict)>,
        detail: Detail,
    ) -> Vec<Family<'c>> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (order, (place, conflict)) in conflicts.into_iter().enumerate() {
            let cast = conflict.cause.rules.iter().map(|&it| (self.role(it, conflict), vec![it]));
            let (roles, casts): (Vec<_>, Vec<_>) = cast.sorted().unzip();
            let alone = (detail.every_conflict || roles.len() < FEWEST_RULES).then_some(place);
            let likeness = (alone, roles, &conflict.cause.relations, conflict.is_forced);
            alike.entry(likeness).or_default().push((order, Family { conflict, place, casts }));
        }
        let merged = alike.into_values().flat_map(|all| (0..all[0].1.casts.len()).fold(all, merge));
        merged.sorted_by_key(|it| it.0).map(|it| it.1).collect()
    }

    fn role(&self, rule: RuleId, Conflict { certificate, .. }: &Conflict) -> Role {
        let duties = self.spec[rule].norm.obligations().into_iter();
        let involved = duties.filter(|it| {
            certificate.is_none() || !clauses_in(certificate.as_deref(), it.head).is_empty()
        });
        involved.map(|it| (it.polarity(), it.event.id)).sorted().dedup().collect()
    }

    pub(super) fn family(&self, family: &Family, game: Option<&Realizability>) -> Diagnosis {
        let mut diagnosis = self.marked_conflict(family.conflict, game);
        diagnosis.conflict = Some(family.place);
        if family.size() > 1 {
            let name = |&rule: &RuleId| self.english.rule_name(rule);
            let choices = family.casts.iter().filter(|it| it.len() > 1).sorted().map(|it| {
                format!(
                    "\n- in place of {}: {}",
                    name(&it[0]),
                    list(it[1..].iter().map(name), "or")
                )
            });
            diagnosis.title += &family.others();
            diagnosis.issues = vec![Check::Situational; family.size()];
            diagnosis.add_rules(family.casts.concat());
            diagnosis.note(format!(
                "other rules close the same ways out. Each choice from this list is a conflict, {} \
                 in all, and `--format json` has them all:{}",
                family.size(),
                choices.format("")
            ));
        }
        diagnosis
    }
}

/// Joins the families that differ in one role alone. They stay in their order.
fn merge(families: Vec<(usize, Family)>, role: usize) -> Vec<(usize, Family)> {
    let (mut merged, mut places) = (Vec::<(usize, Family)>::new(), BTreeMap::new());
    for (order, family) in families {
        let mut others = family.casts.clone();
        let own = others.remove(role);
        others.iter_mut().for_each(|it| it.sort_unstable());
        let place = *places.entry(others).or_insert(merged.len());
        match merged.get_mut(place) {
            Some((_, first)) => first.casts[role].extend(own),
            None => merged.push((order, family)),
        }
    }
    merged
}
