//! What changed between two versions, in words.

use super::verdict::headline;
use super::{Diagnosis, English, Explainer, Kind, Mark, redefinition};
use crate::analysis::checks::{Implication, Link};
use crate::analysis::compare::{Answer, Change, Comparison, Direction, Outcome, Side};
use crate::base::wording::{count, list};
use crate::sleec::spec::Spec;
use crate::sleec::trace::Ending;

/// A diagnosis for each answer, pointing into the file that the answer's item comes from.
pub(crate) fn diagnoses(direction: &Direction) -> Vec<Diagnosis> {
    let allowing = direction.allowing();
    let [own, other, merged] = [direction.own, &allowing, &direction.merged].map(Explainer::new);
    let (side, other_side) = (direction.side.name(), direction.side.other().name());
    let tell = |answer: &Answer| {
        let (name, says) = item(direction.own, &own.english, answer.in_own);
        let mark = match answer.in_own {
            Link::Rule(rule) => {
                let item = &own.spec[rule].item;
                own.mark(item, item.name_span, "", true)
            }
            Link::Relation(id) => {
                let span = own.spec[id].span;
                Mark { span, context: span, label: None, is_primary: true }
            }
        };
        let name = format!("{name} of the {side} file");
        let mut diagnosis = match &answer.implication {
            Implication::Holds(cause) => {
                let why = match (&cause.rules[..], &cause.relations[..]) {
                    ([], []) => "Nothing can ever break it.".to_owned(),
                    ([], _) => format!("In the {other_side} file, nothing can break it."),
                    (rules, _) => format!(
                        "Whoever obeys {} of the {other_side} file obeys it too.",
                        other.english.rule_names(rules)
                    ),
                };
                let title = format!("{name} follows from the {other_side} file");
                let story = why + &other.english.given(&cause.relations);
                Diagnosis::new(Kind::Ok, "implied", title, story)
            }
            Implication::Unknown(why) => {
                let title =
                    format!("could not decide whether {name} follows from the {other_side} file");
                let mut diagnosis = Diagnosis::new(Kind::Unknown, "unknown", title, says);
                diagnosis.advise(*why);
                diagnosis
            }
            Implication::Fails { trace, lacks_hand_over } => {
                let (code, title, heading) = direction.side.of([
                    (
                        "newly-allowed",
                        format!("the new file allows what {name} ruled out"),
                        "the new file allows this, and the old one did not",
                    ),
                    (
                        "newly-forbidden",
                        format!("{name} rules out what the old file allowed"),
                        "the old file allowed this, and the new one does not",
                    ),
                ]);
                let mut diagnosis = Diagnosis::new(Kind::Issue, code, title, says);
                let relevance = merged.relevance_to_difference(answer.in_merged, trace);
                diagnosis.timeline =
                    Some(other.timeline(heading, trace, Ending::Closed, &relevance));
                let may_give_way =
                    answer.in_own.rule().is_some_and(|it| own.spec[it].norm.may_give_way());
                diagnosis.note(match lacks_hand_over {
                    false => "nothing else happens, then or later",
                    true if may_give_way => "the rule is neither met nor broken here: it gives way or hands over at an instant for which the timeline has no state",
                    true => "the rule is neither met nor broken here: its `otherwise` takes over at an instant for which the timeline has no state",
                });
                diagnosis
            }
        };
        let calendar = match &answer.implication {
            Implication::Holds(cause) => other.calendar_of_cause(cause),
            Implication::Fails { trace, .. } => other.calendar_of_trace(trace),
            Implication::Unknown(_) => Default::default(),
        };
        diagnosis.story += (calendar | own.spec.calendar_units([mark.context])).note();
        diagnosis.marks.push(mark);
        diagnosis
    };
    direction.answers.iter().map(tell).collect()
}

/// The name of a rule or relation, and what it says.
pub(crate) fn item(spec: &Spec, english: &English, item: Link) -> (String, String) {
    let id = match item {
        Link::Rule(rule) => return (english.rule_name(rule), english.rule(rule)),
        Link::Relation(id) => id,
    };
    // Where a state replaces a measure, its definition is compared as a relation.
    match spec.fluents.iter().find(|it| it.item.span == spec[id].span) {
        Some(it) => {
            let name = spec.source.slice(it.item.name_span);
            let says = format!("It defines {name} as {}.", redefinition::state(spec, it));
            (format!("the definition of {name}"), says)
        }
        None => {
            (english.relation_name(id), format!("It takes as given that {}.", english.relation(id)))
        }
    }
}

/// Such as `R1 is redundant`.
pub(crate) fn finding(change: &Change) -> String {
    let names =
        list(change.items.iter().map(|it| format!("{} (line {})", it.name, it.line)), "and");
    let told = headline(change.check, &names);
    match change.is_certain {
        true => told,
        false => format!("{told} (undecided in the {} file)", change.side.other().name()),
    }
}

pub(crate) fn summary(comparison: &Comparison) -> String {
    let directions = comparison.directions.each_ref();
    let unknowns: usize = directions.iter().map(|it| it.unknowns()).sum();
    let undecided = format!("{} undecided", count(unknowns, "item"));
    match comparison.outcome() {
        Outcome::Equivalent => {
            "The files are equivalent: they allow the same behaviour.".to_owned()
        }
        Outcome::Unknown => format!("No difference was found, with {undecided}."),
        Outcome::Different => {
            let has = |side: Side| side.of(directions).differences() > 0;
            let how = match (has(Side::Old), has(Side::New)) {
                (true, true) => "each allows something that the other rules out",
                (true, false) if unknowns == 0 => "the new one is more permissive",
                (false, _) if unknowns == 0 => "the new one is stricter",
                (true, false) => "the new one allows something that the old one ruled out",
                (false, _) => "the new one rules out something that the old one allowed",
            };
            let rest = if unknowns == 0 { String::new() } else { format!(", with {undecided}") };
            format!("The files differ: {how}{rest}.")
        }
    }
}
