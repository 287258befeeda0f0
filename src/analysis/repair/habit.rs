//! How a file writes its conditions, so that a patch can do the same.

use itertools::Itertools;

use super::when::defeaters;
use crate::base::source::{Source, Span};
use crate::sleec::spec::{Condition, ConditionKind, Spec};

#[derive(Clone, Copy)]
pub(super) struct Habit {
    /// Whether measures are written in braces.
    pub braces: bool,
    /// Whether every operator has brackets round it, needed or not.
    pub brackets: bool,
}

impl Habit {
    pub const OF_LEGOS: Habit = Habit { braces: true, brackets: true };

    pub fn of(spec: &Spec) -> Habit {
        let facts = spec.concerns.iter().chain(&spec.purposes).flat_map(|it| &it.facts);
        let triggers = spec.rules.iter().map(|it| &it.trigger).chain(facts.map(|it| &it.trigger));
        let conditions = triggers.filter_map(|it| it.rising().or(it.condition.as_ref()));
        let exceptions = spec.rules.iter().flat_map(defeaters).map(|it| &it.condition);
        let conditions = conditions.chain(exceptions).collect_vec();
        let duties = spec.rules.iter().flat_map(|it| it.norm.obligations());
        let measured = duties.flat_map(|it| it.limit.durations());
        let measured = measured.filter(|it| it.seconds.as_constant().is_none()).map(|it| it.span);
        let names_an_event = |atom: &&Condition| matches!(&atom.kind, ConditionKind::Past(past) if past.as_count().is_some());
        let atoms = conditions.iter().flat_map(|it| it.atoms()).filter(|it| !names_an_event(it));
        let values = atoms.map(|it| it.span).chain(measured).collect_vec();
        let mut optional = Vec::new();
        conditions.iter().for_each(|it| add_optional_brackets(it, true, &mut optional));
        let written = optional.iter().filter(|&&it| with_brackets(&spec.source, it) != it).count();
        Habit {
            braces: values.is_empty()
                || values.iter().any(|&it| spec.source.slice(it).contains('{')),
            brackets: 2 * written > optional.len(),
        }
    }
}

/// Adds the span of each part of a condition that would be clear without brackets.
fn add_optional_brackets(condition: &Condition, is_whole: bool, found: &mut Vec<Span>) {
    match &condition.kind {
        ConditionKind::Not(_) | ConditionKind::Compare(..) => found.push(condition.span),
        ConditionKind::All(parts) | ConditionKind::Any(parts) => {
            let is_all = matches!(condition.kind, ConditionKind::All(_));
            found.extend((is_whole && is_all).then_some(condition.span));
            parts.iter().for_each(|part| add_optional_brackets(part, false, found));
        }
        _ => {}
    }
}

/// The span of a condition with the round brackets that enclose it, if it has any.
pub(super) fn with_brackets(source: &Source, condition: Span) -> Span {
    let (text, range) = (source.text(), condition.range());
    let before = text[..range.start].trim_end().strip_suffix('(');
    let after = text[range.end..].trim_start().strip_prefix(')');
    before
        .zip(after)
        .map_or(condition, |(before, after)| Span::new(before.len(), text.len() - after.len()))
}
