//! How two versions were matched, and why a rule differs although its words may not.

use std::fmt::Display;

use itertools::Itertools;
use serde::Serialize;

use super::{Chart, Diagnosis, English, Explainer, difference, redefinition};
use crate::analysis::checks::{Implication, Link};
use crate::analysis::compare::{
    Answer, Comparison, Direction, Precedence, Shift, ShiftKind, Side, Widening,
};
use crate::sleec::spec::{Condition, MeasureId, MeasureKind, Past, RuleId, Spec};
use crate::sleec::trace::{Reader, State};

/// A sentence or two about one name. JSON has it as it is.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Statement {
    pub kind: &'static str,
    pub name: String,
    pub message: String,
}

/// Such as `a, b and c`, however long it is, since someone is to sign for all of it.
pub(crate) fn in_full<T: Display>(entries: impl IntoIterator<Item = T>) -> String {
    match entries.into_iter().collect_vec().split_last() {
        Some((last, [])) => last.to_string(),
        Some((last, most)) => format!("{} and {last}", most.iter().join(", ")),
        None => String::new(),
    }
}

/// Each renaming, and each way in which a file is read beyond what it declares.
pub(crate) fn adaptations(comparison: &Comparison) -> Vec<Statement> {
    let (versions, old) = (comparison.versions, comparison.versions.spec(Side::Old));
    let renamed = versions.renaming.all.iter().map(|it| Statement {
        kind: "renamed",
        name: it.new.clone(),
        message: format!("The {} {} is now called {}.", it.sort.noun(), it.old, it.new),
    });
    let widened = versions.widenings.iter().map(|widening| {
        let (kind, measure, told) = match *widening {
            Widening::Level { measure, place, ref comparisons } => {
                ("level", &old[measure], new_level(old, measure, place, comparisons))
            }
            Widening::Fractions(measure) => {
                let told = "was a whole number, and can now have a fraction. The old file's \
                            comparisons are read as they are written, for fractions too.";
                ("decimal", &old[measure], told.to_owned())
            }
            Widening::State(side, measure) => {
                let told = format!(
                    "is a state in the {0} file, and a measure in the {1} one. The {0} file is read \
                     as saying that this measure is true just when the state holds.",
                    side.name(),
                    side.other().name()
                );
                ("state", &versions.spec(side)[measure], told)
            }
        };
        let name = measure.item.name.clone();
        Statement { kind, message: format!("{name} {told}"), name }
    });
    renamed.chain(widened).collect()
}

fn new_level(old: &Spec, measure: MeasureId, place: i64, comparisons: &[Condition]) -> String {
    let (kind, english) = (&old[measure].kind, English::new(old));
    let is_last = matches!(kind, MeasureKind::Scale(all) if all.len() as i64 == place + 1);
    let [below, level, above] = [place - 1, place, place + 1].map(|it| kind.spell(it));
    let position = match (place, is_last) {
        (0, _) => format!("below {above}"),
        (_, true) => format!("above {below}"),
        _ => format!("between {below} and {above}"),
    };
    let mut state = State::at(0);
    state.set(measure, place);
    let verdict = |it: &Condition| match (it.measures().len(), Reader::default().holds(it, &state))
    {
        (1, holds) => format!("\"{}\" is {holds}", english.condition(it)),
        _ => format!("\"{}\" goes by the places on the new scales", english.condition(it)),
    };
    let reading = match in_full(comparisons.iter().map(verdict).unique()) {
        none if none.is_empty() => "No old rule or relation reads that measure.".to_owned(),
        all => format!("The old file is read as it is written, so at {level}, {all}."),
    };
    format!("has the new level {level}, {position}. {reading}")
}

/// "S1 and S2 now override C5."
pub(crate) fn precedence(comparison: &Comparison, precedence: &Precedence) -> String {
    let Precedence { side, higher, lower } = precedence;
    let english = English::new(comparison.versions.spec(*side));
    let names = |rules: &[RuleId]| in_full(rules.iter().map(|&it| english.rule_name(it)));
    let (when, ending) = (side.of(["no longer", "now"]), if higher.len() == 1 { "s" } else { "" });
    format!("{} {when} override{ending} {}.", names(higher), names(lower))
}

/// What has changed outside an item and bears on its meaning. `redefined` are the statements of
/// [`redefinition::of_states_and_groups`].
pub(crate) fn causes(
    comparison: &Comparison,
    redefined: &[Statement],
    side: Side,
    item: Link,
) -> Vec<Statement> {
    let spec = comparison.versions.spec(side);
    let (conditions, shifts) = match item {
        Link::Rule(rule) => {
            let rules = [rule].into_iter().chain(spec.superiors(rule));
            (rules.flat_map(|it| spec[it].conditions()).collect(), comparison.shifts(side, rule))
        }
        Link::Relation(id) => (spec[id].kind.conditions(), Vec::new()),
    };
    let other = comparison.versions.spec(side.other());
    let states = conditions.into_iter().flat_map(Condition::pasts).filter_map(|past| {
        let Past::Fluent(fluent) = past else { return None };
        let name = &fluent.item.name;
        other.fluents.iter().find(|it| it.item.name == *name)?;
        let told = redefined.iter().find(|it| it.kind == "state" && it.name == *name)?;
        let message = format!("A definition that it rests on has changed: {}", told.message);
        Some(Statement { message, ..told.clone() })
    });
    states.unique().chain(shifts.iter().map(|it| shift(comparison, it))).collect()
}

fn shift(comparison: &Comparison, shift: &Shift) -> Statement {
    let (spec, file) = (comparison.versions.spec(shift.side), shift.side.name());
    let [higher, lower] = [shift.higher, shift.lower].map(|it| &spec[it].item.name);
    let (kind, message) = match shift.kind {
        ShiftKind::Priority(place) => {
            let priority = &spec.priorities[place];
            let [above, below] = [&priority.higher, &priority.lower]
                .map(|all| all.iter().map(|it| spec.source.slice(it.span)).join(", "));
            let by = format!("`{above} overrides {below}` on its line {}", priority.line);
            ("priority", format!("{lower} gives way to {higher} only in the {file} file, by {by}."))
        }
        ShiftKind::HigherRule => {
            ("higher-rule", format!("{lower} gives way to {higher}, which has changed."))
        }
        ShiftKind::Ties => {
            let why = "and the relations that tie their events have changed";
            ("relation", format!("{lower} gives way to {higher}, {why}."))
        }
    };
    Statement { kind, name: higher.clone(), message }
}

/// The [diagnoses](difference::diagnoses) of a direction, with their causes, owners and sources.
pub(crate) fn diagnoses(comparison: &Comparison, direction: &Direction) -> Vec<Diagnosis> {
    let redefined = redefinition::of_states_and_groups(comparison);
    let (own, mut all) = (Explainer::new(direction.own), difference::diagnoses(direction));
    for (diagnosis, answer) in all.iter_mut().zip(&direction.answers) {
        let causes = causes(comparison, &redefined, direction.side, answer.in_own);
        causes.into_iter().for_each(|it| diagnosis.note(it.message));
        diagnosis.add_rules(answer.in_own.rule());
        own.attribute(diagnosis);
    }
    all
}

/// For each answer that has a trace, what the rule asks on it in each version. The events are those
/// of `direction.merged`.
pub(crate) fn charts(comparison: &Comparison, direction: &Direction) -> Vec<Option<Chart>> {
    let (side, allowing) = (direction.side, direction.allowing());
    let [own, other, merged] =
        [&direction.restated, &allowing, &direction.merged].map(Explainer::new);
    let chart = |answer: &Answer| {
        let Implication::Fails { trace, .. } = &answer.implication else { return None };
        let relevance = merged.relevance_to_difference(answer.in_merged, trace);
        let rule = answer.in_own.rule();
        let partner = rule.and_then(|it| comparison.rules.of_rule(side, it));
        let of = |explainer: &Explainer, rule: Option<RuleId>, side: Side| {
            let higher = rule.iter().flat_map(|&it| explainer.spec.superiors(it));
            let rules = rule.into_iter().chain(higher).collect_vec();
            let mut chart = explainer.difference_chart(trace, &rules, &relevance);
            chart.bands.iter_mut().for_each(|it| it.owner += &format!(" ({})", side.name()));
            chart
        };
        let (ours, theirs) = (of(&own, rule, side), of(&other, partner, side.other()));
        let (mut old, new) = if side == Side::Old { (ours, theirs) } else { (theirs, ours) };
        old.bands.extend(new.bands);
        Some(old)
    };
    direction.answers.iter().map(chart).collect()
}
