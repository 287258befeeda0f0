//! Writes conditions with the file's own words, and with no more brackets than its habit.

use itertools::Itertools;

use super::edit::Edit;
use super::habit::with_brackets;
use super::sleec::SleecWriter;
use super::when::When;
use crate::base::source::Span;
use crate::sleec::spec::{Comparison, Condition, ConditionKind, Item, LookBack, Past};

/// The outermost operator of a condition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Name,
    /// A comparison, or `happened`.
    Statement,
    Not,
    And,
    Or,
}

/// A written condition, with no brackets round the whole.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Phrase {
    text: String,
    shape: Shape,
}

impl SleecWriter<'_> {
    /// A condition as an operand of `beside`, or with `None` as a whole.
    pub fn placed(&self, phrase: &Phrase, beside: Option<Shape>) -> String {
        let is_needed = matches!(
            (phrase.shape, beside),
            (Shape::And, Some(Shape::Or))
                | (Shape::Or, Some(Shape::And))
                | (_, Some(Shape::Not | Shape::Statement))
        );
        match phrase.shape != Shape::Name && (is_needed || self.habit.brackets) {
            true => format!("({})", phrase.text),
            false => phrase.text.clone(),
        }
    }

    /// That all of `when` holds, or that not all of it does.
    pub fn when(&self, when: &When, truth: bool) -> Phrase {
        let parts = when.0.iter().unique_by(|it| self.phrase(it.0, it.1)).collect_vec();
        if let [&(condition, own)] = parts[..] {
            return self.phrase(condition, own == truth);
        }
        self.signed(self.chain(parts.iter().map(|it| self.phrase(it.0, it.1)), Shape::And), truth)
    }

    /// What `when` adds to what is `known`. `None` if they contradict one another.
    pub fn beyond<'w>(&self, when: &When<'w>, known: &When) -> Option<When<'w>> {
        let spelling = |it, truth| self.phrase(it, truth).text.replace(['{', '}', ' '], "");
        let known = known.0.iter().map(|&(it, truth)| spelling(it, truth)).collect_vec();
        let is_known = |it, truth| known.contains(&spelling(it, truth));
        let new = when.0.iter().copied().filter(|&(it, truth)| !is_known(it, truth));
        when.0.iter().all(|&(it, truth)| !is_known(it, !truth)).then(|| When(new.collect()))
    }

    /// Joins a further condition to a written one, which stays as it is. `beside` is the place of both.
    pub fn extend(
        &self,
        old: &Condition,
        (joint, more): (Shape, Phrase),
        beside: Option<Shape>,
    ) -> Edit {
        let (source, shape) = (&self.spec.source, self.phrase(old, true).shape);
        let old_phrase = Phrase { text: source.slice(old.span).to_owned(), shape };
        let whole = self.chain([old_phrase, more].into_iter(), joint);
        Edit::replace(with_brackets(source, old.span), self.placed(&whole, beside))
    }

    pub fn phrase(&self, condition: &Condition, truth: bool) -> Phrase {
        let (name, statement) = (
            |text| Phrase { text, shape: Shape::Name },
            |text| Phrase { text, shape: Shape::Statement },
        );
        let chain = |parts: &[Condition], joint| {
            self.chain(parts.iter().map(|part| self.phrase(part, true)), joint)
        };
        let positive = match &condition.kind {
            ConditionKind::Not(inner) => return self.phrase(inner, !truth),
            ConditionKind::Past(Past::Rises(inner)) => return self.phrase(inner, truth),
            ConditionKind::Past(Past::Fluent(fluent)) => name(self.value(&fluent.item)),
            ConditionKind::Past(Past::Happened(counted)) => {
                let event = &self.spec[counted.event.id].item.name;
                statement(format!("{event} happened{}", self.look_back(counted)))
            }
            ConditionKind::Past(Past::Count(counted, comparison, constant)) => {
                let (event, time) =
                    (&self.spec[counted.event.id].item.name, self.look_back(counted));
                let sign = if truth { comparison.sign() } else { opposite(*comparison).sign() };
                return statement(format!("count of {event}{time} {sign} {constant}"));
            }
            ConditionKind::Constant(value) => name(value.to_string()),
            ConditionKind::Measure(measure) => name(self.value(&self.spec[*measure].item)),
            ConditionKind::All(parts) => chain(parts, Shape::And),
            ConditionKind::Any(parts) => chain(parts, Shape::Or),
            ConditionKind::Same(left, right) => {
                let side = |it| self.placed(&self.phrase(it, true), Some(Shape::Statement));
                statement(format!("{} = {}", side(left), side(right)))
            }
            ConditionKind::Compare(_, comparison, _) => {
                return statement(self.comparison(condition.span, (!truth).then_some(*comparison)));
            }
        };
        self.signed(positive, truth)
    }

    /// A comparison as it is written, or with the opposite of its sign if that is given. Its levels
    /// and constants keep their names.
    fn comparison(&self, span: Span, negated: Option<Comparison>) -> String {
        const SIGNS: [char; 7] = ['<', '>', '=', '!', '≤', '≥', '≠'];
        let written = self.words(span).trim_start().to_owned();
        match (negated, written.find(SIGNS)) {
            (Some(comparison), Some(start)) => {
                let (left, right) = (&written[..start], written[start..].trim_start_matches(SIGNS));
                format!("{left}{}{right}", opposite(comparison).sign())
            }
            (Some(_), None) => format!("not ({written})"),
            (None, _) => written,
        }
    }

    fn signed(&self, phrase: Phrase, truth: bool) -> Phrase {
        let negated = || format!("not {}", self.placed(&phrase, Some(Shape::Not)));
        if truth { phrase } else { Phrase { text: negated(), shape: Shape::Not } }
    }

    fn chain(&self, parts: impl Iterator<Item = Phrase>, joint: Shape) -> Phrase {
        let word = if joint == Shape::And { "and" } else { "or" };
        let join = |all: Phrase, next: Phrase| {
            let [all, next] = [all, next].map(|it| self.placed(&it, Some(joint)));
            Phrase { text: format!("{all} {word} {next}"), shape: joint }
        };
        parts.reduce(join).unwrap_or_else(|| Phrase { text: "true".to_owned(), shape: Shape::Name })
    }

    /// The name of a measure or a state.
    fn value(&self, item: &Item) -> String {
        if self.habit.braces { format!("{{{}}}", item.name) } else { item.name.clone() }
    }

    /// ` in the last 1 hour`, or nothing.
    fn look_back(&self, counted: &LookBack) -> String {
        counted.within.iter().map(|it| format!(" in the last{}", self.words(it.span))).join("")
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Equal => Comparison::Unequal,
        Comparison::Unequal => Comparison::Equal,
        Comparison::AtLeast => Comparison::Less,
        Comparison::Greater => Comparison::AtMost,
    }
}
