//! Puts the rules and relations of two specifications into one.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use super::restate::Restatement;
use crate::analysis::checks::Link;
use crate::sleec::format::Meaning;
use crate::sleec::spec::{DutyKind, EventId, Fluent, Item, RelationId, Rule, RuleId, Spec};

/// Adds the declarations that `host` lacks, and gives the guest over the host's declarations. The
/// guest keeps its text, and the ids of its rules and relations.
pub(super) fn adopt(host: &mut Spec, guest: &Spec, guest_side: Side) -> Spec {
    let mut restatement = Restatement {
        events: places(&mut host.events, &guest.events, |it| &it.item),
        measures: places(&mut host.measures, &guest.measures, |it| &it.item),
        ..Restatement::of(guest)
    };
    let known: FxHashMap<_, _> =
        host.fluents.iter().map(|it| (it.item.name.clone(), it.clone())).collect();
    for own in &guest.fluents {
        let mut fluent = restatement.fluent(own);
        let namesake = known.get(&own.item.name);
        if let Some(same) = namesake.filter(|it| definition(it) == definition(&fluent)) {
            restatement.replace_fluent(&own.item.name, same);
            continue;
        }
        // Each version reads a state by its own definition, so two that differ need two names.
        if namesake.is_some() {
            fluent.item.name += &format!(" ({})", guest_side.name());
        }
        let fluent = Arc::new(fluent);
        restatement.replace_fluent(&own.item.name, &fluent);
        host.fluents.push(fluent);
    }
    let (events, measures) = (host.events.clone(), host.measures.clone());
    let mut restated = Spec { events, measures, fluents: host.fluents.clone(), ..guest.clone() };
    restatement.rules_and_relations(&mut restated);
    restatement.concerns_and_purposes(&mut restated);
    restated
}

fn places<T: Clone>(host: &mut Vec<T>, guest: &[T], item: fn(&T) -> &Item) -> Vec<usize> {
    let known: FxHashMap<_, _> = host.iter().map(|it| item(it).name.clone()).zip(0..).collect();
    let place = |it: &T| {
        known.get(&item(it).name).copied().unwrap_or_else(|| {
            host.push(it.clone());
            host.len() - 1
        })
    };
    guest.iter().map(place).collect()
}

fn definition(fluent: &Fluent) -> ([BTreeSet<EventId>; 2], bool) {
    let Fluent { item: _, from, until, is_initially_true } = fluent;
    ([from, until].map(|all| all.iter().map(|it| it.id).collect()), *is_initially_true)
}

/// Adds to `host` the rules and relations of an [adopted](adopt) guest that it does not have in the
/// same form. Gives the id of each in the guest, and then in the host.
pub(super) fn add_items(host: &mut Spec, guest: &Spec) -> Vec<(Link, Link)> {
    let [ours, theirs] = forms([host, guest]);
    let known: FxHashMap<_, _> = ours.iter().map(|it| it.meaning).zip(host.rule_ids()).collect();
    let mut added = Vec::new();
    let place = |(id, form): (RuleId, &Form)| {
        known.get(&form.meaning).copied().unwrap_or_else(|| {
            added.push(id);
            RuleId::new(host.rules.len() + added.len() - 1)
        })
    };
    let places = guest.rule_ids().zip(&theirs).map(place).collect_vec();
    // A rule gives way to its own version's rules, wherever those now stand.
    host.rules.extend(added.iter().map(|&id| {
        guest[id].with_duties(|duty| {
            duty.obstacles.iter_mut().for_each(|it| it.rule = places[it.rule.index()]);
            duty.obstacles.sort_unstable();
            duty.obstacles.dedup();
        })
    }));
    let links = added.into_iter().map(|id| (Link::Rule(id), Link::Rule(places[id.index()])));
    let mut links = links.collect_vec();
    let known: FxHashSet<_> = host.relations.iter().map(Meaning::of_relation).collect();
    for id in guest.relation_ids().filter(|&it| !known.contains(&Meaning::of_relation(&guest[it])))
    {
        links.push((Link::Relation(id), Link::Relation(RelationId::new(host.relations.len()))));
        host.relations.push(guest[id].clone());
    }
    links
}

/// Two rules have the same number in a field just if they agree in that respect.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// What the rule itself says.
    pub text: usize,
    /// That, and all that it may give way to.
    pub meaning: usize,
}

/// The forms of the rules of two specifications that have the same ids for their declarations.
pub(super) fn forms(specs: [&Spec; 2]) -> [Vec<Form>; 2] {
    // A guard is obeyed just when `when E then not E` is, but stands in the way of other rules.
    let guards_differ = specs.iter().any(|it| !it.priorities.is_empty());
    let (mut texts, mut meanings) = (FxHashMap::default(), FxHashMap::default());
    specs.map(|spec| {
        let text = |rule: &Rule| {
            number(&mut texts, (Meaning::of_rule(rule), guards_differ && rule.is_guard()))
        };
        let texts = spec.rules.iter().map(text).collect_vec();
        let form = |id: RuleId| Form {
            text: texts[id.index()],
            meaning: meaning(spec, id, &texts, &mut meanings),
        };
        spec.rule_ids().map(form).collect()
    })
}

/// A rule's text, and for each of its duties, the obstacles. Each obstacle has the text of the
/// higher rule, and that rule's own meaning where its `if overridden` is in the way.
type Key = (usize, Vec<BTreeSet<(DutyKind, EventId, usize, Option<usize>)>>);

/// The limits on priorities bound the depth and the work of this recursion.
fn meaning(spec: &Spec, id: RuleId, texts: &[usize], known: &mut FxHashMap<Key, usize>) -> usize {
    let mut duties = Vec::new();
    if spec[id].norm.may_give_way() {
        spec[id].with_duties(|duty| {
            let obstacles = duty.obstacles.iter().map(|it| {
                let is_deep = spec[it.rule].norm.has_after_giving_way(it);
                let deep = is_deep.then(|| meaning(spec, it.rule, texts, known));
                (it.kind, it.event, texts[it.rule.index()], deep)
            });
            duties.push(obstacles.collect());
        });
    }
    number(known, (texts[id.index()], duties))
}

/// Numbers values in the order in which they are first met.
pub(super) fn number<T: Hash + Eq>(known: &mut FxHashMap<T, usize>, value: T) -> usize {
    let next = known.len();
    *known.entry(value).or_insert(next)
}
