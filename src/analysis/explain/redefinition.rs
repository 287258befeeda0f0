//! The definitions that differ between two versions, in words.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::revision::{Statement, in_full};
use crate::analysis::compare::{Comparison, Side, Sort, sides};
use crate::sleec::spec::{Actor, EventRef, Fluent, Item, MeasureKind, Spec};

/// A name that only one file defines, or that the two define differently.
pub(crate) struct Redefinition {
    /// Its name in the new file, if that has it.
    pub name: String,
    pub versions: [Option<Definition>; 2],
}

pub(crate) struct Definition {
    pub sort: Sort,
    pub line: usize,
    /// Such as `a boolean measure`.
    pub words: String,
    /// Two definitions say the same just if this is the same.
    key: String,
}

/// Those of the new file in the order of their sorts, and then those that went.
pub(crate) fn all(comparison: &Comparison) -> Vec<Redefinition> {
    let [old, new] = sides(|side| definitions(comparison, side));
    let places: FxHashMap<_, _> =
        old.iter().map(|(name, it)| (it.sort.family(), name.clone())).zip(0..).collect();
    let mut old = old.into_iter().map(Some).collect_vec();
    let mut all = Vec::new();
    for (name, now) in new {
        let place = places.get(&(now.sort.family(), name.clone()));
        let was = place.and_then(|&place: &usize| old[place].take()).map(|it| it.1);
        if was.as_ref().is_none_or(|was| was.key != now.key) {
            all.push(Redefinition { name, versions: [was, Some(now)] });
        }
    }
    let gone = old.into_iter().flatten();
    all.extend(gone.map(|(name, was)| Redefinition { name, versions: [Some(was), None] }));
    all
}

/// The changes that can alter what a rule means while its words and its values stay the same.
pub(crate) fn of_states_and_groups(comparison: &Comparison) -> Vec<Statement> {
    let tell = |Redefinition { name, versions }| {
        let mut sorts = versions.iter().flatten().map(|it| it.sort);
        let sort = sorts.find(|it| matches!(it, Sort::State | Sort::Group))?;
        let message = match versions.map(|it| it.map(|it| it.words)) {
            [Some(was), Some(is)] => format!("{name} was {was}, and is now {is}."),
            [None, is] => format!("{name} is new: {}.", is?),
            [was, None] => format!("{name} is gone: it was {}.", was?),
        };
        Some(Statement { kind: sort.noun(), name, message })
    };
    all(comparison).into_iter().filter_map(tell).collect()
}

/// "a state that holds from Give until Expire or Withdraw"
pub(super) fn state(spec: &Spec, fluent: &Fluent) -> String {
    let any = |events: &[EventRef]| {
        events.iter().map(|it| &spec[it.id].item.name).sorted().dedup().join(" or ")
    };
    let start = if fluent.is_initially_true { "from the start, and " } else { "" };
    let end = if fluent.until.is_empty() { "on" } else { &format!("until {}", any(&fluent.until)) };
    format!("a state that holds {start}from {} {end}", any(&fluent.from))
}

/// The definitions of one side, by the names that the new file has for them.
fn definitions(comparison: &Comparison, side: Side) -> Vec<(String, Definition)> {
    let (versions, spec) = (comparison.versions, comparison.versions.spec(side));
    let define = |sort, item: &Item, words: String| {
        (item.name.clone(), Definition { sort, line: item.line, key: words.clone(), words })
    };
    let new_name = |sort, name: &str| match (side, versions.renaming.counterpart(sort, name)) {
        (Side::New, _) => name.to_owned(),
        (Side::Old, Some(new)) => new.to_owned(),
        (Side::Old, None) => format!("{name} (old)"),
    };
    let whose = |actor| match actor {
        Some(Actor::System) => " of the system",
        Some(Actor::Environment) => " of the environment",
        None => "",
    };
    let events = spec.events.iter();
    let events =
        events.map(|it| define(Sort::Event, &it.item, format!("an event{}", whose(it.actor))));
    let measures = spec.measures.iter().map(|it| {
        let kind = match (&it.kind, versions.state_at(side, it.item.span)) {
            (_, Some(fluent)) => return define(Sort::State, &it.item, state(spec, fluent)),
            (MeasureKind::Boolean, _) => "a boolean measure".to_owned(),
            (MeasureKind::Numeric, _) => "a numeric measure".to_owned(),
            (MeasureKind::Decimal, _) => "a decimal measure".to_owned(),
            (MeasureKind::Scale(levels), _) => format!("a scale ({})", levels.join(", ")),
        };
        define(Sort::Measure, &it.item, kind + whose(it.actor))
    });
    let is_measure = |item: &Item| spec.measures.iter().any(|it| it.item.span == item.span);
    let states = spec.fluents.iter().filter(|it| !is_measure(&it.item));
    let states = states.map(|it| define(Sort::State, &it.item, state(spec, it)));
    let constants =
        side.of(versions.constants.each_ref()).iter().unique_by(|it| &it.name).map(|it| {
            let (words, key) =
                (format!("the constant {}", it.value), new_name(Sort::Constant, &it.value));
            (
                new_name(Sort::Constant, &it.name),
                Definition { sort: Sort::Constant, line: it.line, words, key },
            )
        });
    let groups = spec.groups.iter().map(|group| {
        let members = group.rules.iter();
        let words =
            format!("the group of {}", in_full(members.clone().map(|&it| &spec[it].item.name)));
        let in_new = members.map(|&it| side.of([comparison.rules.of_rule(side, it), Some(it)]));
        let key = format!("{:?}", in_new.sorted().collect_vec());
        let definition = Definition { sort: Sort::Group, line: group.item.line, words, key };
        (new_name(Sort::Group, &group.item.name), definition)
    });
    events.chain(measures).chain(states).chain(constants).chain(groups).collect()
}
