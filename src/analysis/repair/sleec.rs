//! Writes new SLEEC text in the manner of the file that it is for.

use itertools::Itertools;

use super::edit::Edit;
use crate::analysis::explain::English;
use crate::base::source::Span;
use crate::base::wording::list;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{
    Condition, ConditionKind, Defeater, DutyKind, Item, Limit, LookBack, Number, Past, Reading,
    Rule, Spec, Trigger, allows_at, in_largest_unit,
};
use crate::sleec::syntax::tokens::{TokenKind, code_tokens, tokens};

/// Conditions that all have the given truths.
#[derive(Clone, Default)]
pub(super) struct When<'s>(pub Vec<(&'s Condition, bool)>);

impl<'s> When<'s> {
    /// What holds when a trigger fires. For `c becomes true` that is `c`, since only a trigger can
    /// say the rest.
    pub fn of(trigger: &'s Trigger) -> Self {
        let condition = trigger.rising().or(trigger.condition.as_ref());
        When(condition.into_iter().map(|condition| (condition, true)).collect())
    }

    pub fn and(&self, other: &When<'s>) -> Self {
        When([&self.0[..], &other.0].concat())
    }

    pub fn is_always(&self) -> bool {
        self.0.is_empty()
    }

    pub fn in_english(&self, english: &English) -> String {
        let is_nested = self.0.len() > 1;
        list(self.0.iter().map(|&(it, truth)| english.signed(it, truth, is_nested)).unique(), "and")
    }
}

/// Each duty of a response, with what the defeaters must say at its start for it to apply.
pub(super) fn duties<'s>(response: &'s Node, when: &When<'s>) -> Vec<(&'s Obligation, When<'s>)> {
    /// A patch that had to name more defeaters than this would be of no use to anyone.
    const MOST_DEFEATERS: usize = 8;
    match response {
        Node::One(duty) => {
            let later = duty.fallback.iter().flat_map(|fallback| duties(fallback, when));
            [(duty, when.clone())].into_iter().chain(later).collect()
        }
        Node::AnyOf(ways) => ways.iter().flat_map(|way| duties(way, when)).collect(),
        Node::Defeasible { default, defeaters } => {
            let none_from = |place: usize| {
                let later = defeaters[place..].iter().take(MOST_DEFEATERS);
                When(later.map(|it| (&it.condition, false)).collect())
            };
            let mut all = duties(default, &when.and(&none_from(0)));
            for (place, defeater) in defeaters.iter().enumerate() {
                let when =
                    when.and(&When(vec![(&defeater.condition, true)])).and(&none_from(place + 1));
                all.extend(defeater.response.iter().flat_map(|branch| duties(branch, &when)));
            }
            all
        }
    }
}

/// Every defeater of a rule, however deep.
pub(super) fn defeaters(rule: &Rule) -> impl Iterator<Item = &Defeater<Node>> {
    rule.norm.responses().flat_map(Node::defeaters)
}

pub(super) struct SleecWriter<'s> {
    pub spec: &'s Spec,
    /// Whether measures are written in braces, as LEGOS-SLEEC needs.
    has_braces: bool,
    line_end: &'static str,
}

impl<'s> SleecWriter<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let mut spans = Vec::new();
        let facts = spec.concerns.iter().chain(&spec.purposes).flat_map(|it| &it.facts);
        let triggers = spec.rules.iter().map(|it| &it.trigger).chain(facts.map(|it| &it.trigger));
        let mut conditions = triggers.flat_map(|it| When::of(it).0).map(|it| it.0).collect_vec();
        for rule in &spec.rules {
            conditions.extend(defeaters(rule).map(|it| &it.condition));
            let durations = rule.norm.obligations().into_iter().flat_map(|it| it.limit.durations());
            spans.extend(
                durations.filter(|it| it.seconds.as_constant().is_none()).map(|it| it.span),
            );
        }
        let atoms = conditions.into_iter().flat_map(Condition::atoms);
        let names_an_event = |atom: &&Condition| matches!(&atom.kind, ConditionKind::Past(past) if past.as_count().is_some());
        spans.extend(atoms.filter(|it| !names_an_event(it)).map(|atom| atom.span));
        let has_braces =
            spans.is_empty() || spans.iter().any(|&it| spec.source.slice(it).contains('{'));
        SleecWriter { spec, has_braces, line_end: spec.source.line_end() }
    }

    /// Writes conditions with brackets round every operator, which both dialects read.
    pub fn when(&self, when: &When) -> String {
        let parts = when.0.iter().map(|&(condition, truth)| self.condition(condition, truth));
        parts.unique().reduce(|all, next| format!("({all} and {next})")).unwrap_or("true".into())
    }

    pub fn condition(&self, condition: &Condition, truth: bool) -> String {
        let chain = |parts: &[Condition], word: &str| {
            let parts = parts.iter().map(|part| self.condition(part, true));
            parts.reduce(|all, next| format!("({all} {word} {next})")).unwrap_or_default()
        };
        let positive = match &condition.kind {
            ConditionKind::Past(Past::Rises(inner)) => return self.condition(inner, truth),
            ConditionKind::Past(Past::Fluent(fluent)) => self.value(&fluent.item),
            ConditionKind::Past(Past::Happened(counted)) => {
                format!(
                    "({} happened{})",
                    self.spec[counted.event.id].item.name,
                    self.look_back(counted)
                )
            }
            ConditionKind::Past(Past::Count(counted, comparison, constant)) => {
                let (event, time) =
                    (&self.spec[counted.event.id].item.name, self.look_back(counted));
                format!("(count of {event}{time} {} {constant})", comparison.sign())
            }
            ConditionKind::Not(inner) => return self.condition(inner, !truth),
            ConditionKind::Constant(value) => value.to_string(),
            ConditionKind::Measure(measure) => self.number(&Number::Measure(*measure), None),
            ConditionKind::All(parts) => chain(parts, "and"),
            ConditionKind::Any(parts) => chain(parts, "or"),
            ConditionKind::Same(left, right) => {
                format!("({} = {})", self.condition(left, true), self.condition(right, true))
            }
            ConditionKind::Compare(left, comparison, right) => {
                let sign = comparison.sign();
                format!(
                    "({} {sign} {})",
                    self.number(left, Some(right)),
                    self.number(right, Some(left))
                )
            }
        };
        if truth { positive } else { format!("(not {positive})") }
    }

    /// The name of a measure or a state.
    fn value(&self, item: &Item) -> String {
        if self.has_braces { format!("{{{}}}", item.name) } else { item.name.clone() }
    }

    /// ` in the last 1 hour`, or nothing.
    fn look_back(&self, counted: &LookBack) -> String {
        counted.within.iter().map(|it| format!(" in the last{}", self.words(it.span))).join("")
    }

    /// A constant `beside` a scale measure is written as a level.
    fn number(&self, number: &Number, beside: Option<&Number>) -> String {
        let chain = |parts: &[Number], sign: &str| {
            let parts = parts.iter().map(|part| self.number(part, None));
            parts.reduce(|all, next| format!("({all} {sign} {next})")).unwrap_or_default()
        };
        match (number.unscaled(), beside) {
            (Number::Constant(value), Some(&Number::Measure(id))) => {
                self.spec[id].kind.spell(*value)
            }
            (Number::Constant(value), _) => value.to_string(),
            (Number::Decimal(value), _) => value.in_source(),
            (Number::Abs(inner), _) => format!("abs({})", self.number(inner, None)),
            (Number::Measure(id), _) => self.value(&self.spec[*id].item),
            (Number::Sum(parts), _) => chain(parts, "+"),
            (Number::Product(parts), _) => chain(parts, "*"),
        }
    }

    /// ` within 5 minutes`, or whatever makes such a duty last up to and at its second `last`.
    pub fn within(&self, kind: DutyKind, last: i64) -> String {
        let (count, unit) = in_largest_unit(self.spec.reading().length_to_write(kind, last));
        format!(" within {count} {unit}")
    }

    /// The [`timing`](Self::timing) that gives a duty of the opposite kind the same window. In
    /// SLEEC-TK's reading, the same words would not.
    pub fn opposite_timing(&self, duty: &Obligation) -> String {
        let written = self.timing(duty);
        if self.spec.reading() != Reading::Tk || duty.until().is_some() || duty.limit.opens_late() {
            return written;
        }
        let kind = if duty.is_demand() { DutyKind::Prohibition } else { DutyKind::Demand };
        match duty.limit.last_second() {
            Some(last) => self.within(kind, last),
            None if written.is_empty() => " eventually".to_owned(),
            None => written,
        }
    }

    /// The limit and the `until` of a duty as they are written, with a space before them.
    fn timing(&self, duty: &Obligation) -> String {
        self.words(Span { end: self.end_of(duty), ..self.limit_span(duty) })
    }

    /// The text at a span on one line, without its comments and with a space before it.
    fn words(&self, span: Span) -> String {
        let tokens = tokens(self.spec.source.text(), span);
        let comments = tokens.filter(|it| it.kind == TokenKind::Comment);
        let inside = |it: Span| Span { start: it.start - span.start, end: it.end - span.start };
        let blanks = comments.map(|it| Edit::replace(inside(it.span), " "));
        let text = super::edit::apply(self.spec.source.slice(span), &blanks.collect_vec());
        text.split_whitespace().map(|word| format!(" {word}")).join("")
    }

    /// The duty that rules this one out.
    pub fn opposite(&self, duty: &Obligation) -> String {
        let not = if duty.is_demand() { "not " } else { "" };
        format!("{not}{}{}", self.spec[duty.event.id].item.name, self.opposite_timing(duty))
    }

    /// The span from the end of a duty's event to the end of its time limit.
    pub fn limit_span(&self, duty: &Obligation) -> Span {
        let written = match duty.limit {
            Limit::Within { span, .. } | Limit::Eventually(span) | Limit::Every { span, .. } => {
                Some(span)
            }
            Limit::Now => self.immediately(duty),
        };
        let written = written.filter(|&span| duty.until().is_none_or(|until| until.span != span));
        Span { start: duty.head.end, end: written.map_or(duty.head.end, |span| span.end) }
    }

    /// The word `immediately` after a duty's event. Past the end of its item, that word is a name.
    fn immediately(&self, duty: &Obligation) -> Option<Span> {
        let behaviours = self.spec.concerns.iter().chain(&self.spec.purposes).map(|it| &it.item);
        let mut items = self.spec.rules.iter().map(|it| &it.item).chain(behaviours);
        let item = items.find(|it| it.span.contains(duty.head))?;
        let next = self.code(Span { start: duty.head.end, ..item.span }).next();
        next.filter(|&it| self.is_word(it, "immediately"))
    }

    /// Where a duty's `otherwise` would go.
    pub fn end_of(&self, duty: &Obligation) -> u32 {
        duty.until().map_or_else(|| self.limit_span(duty).end, |until| until.span.end)
    }

    /// Where a rule ends, or else the last word before its `if overridden`.
    pub fn end_of_response(&self, rule: &Rule) -> u32 {
        let before =
            rule.if_overridden.as_ref().map(|it| Span { end: it.span.start, ..rule.item.span });
        before.and_then(|it| self.code(it).last()).unwrap_or(rule.item.span).end
    }

    /// The words of `at most 3 E within d`. The condition of such a guard is not in the text.
    pub fn quota(&self, rule: &Rule) -> Option<Span> {
        let guard = Span { start: rule.item.name_span.end, end: self.end_of_response(rule) };
        let first = self
            .code(guard)
            .find(|&it| self.spec.source.slice(it).starts_with(char::is_alphabetic))?;
        (rule.is_guard() && !self.is_word(first, "never"))
            .then_some(Span { start: first.start, ..guard })
    }

    /// The condition of a rule's trigger, if it is written as one and can be replaced by another.
    pub fn plain_condition<'r>(&self, rule: &'r Rule) -> Option<&'r Condition> {
        let is_plain = rule.trigger.event.is_some() && self.quota(rule).is_none();
        rule.trigger.condition.as_ref().filter(|_| is_plain)
    }

    /// Puts a text in place of a clause. Comments within the clause stay, and come first.
    pub fn rewrite(&self, clause: Span, text: &str) -> Edit {
        Edit::replace(clause, self.comments_in(clause) + text)
    }

    fn code(&self, span: Span) -> impl Iterator<Item = Span> {
        code_tokens(self.spec.source.text(), span).map(|it| it.span)
    }

    fn is_word(&self, span: Span, word: &str) -> bool {
        self.spec.source.slice(span).eq_ignore_ascii_case(word)
    }

    /// Puts a new item on a line after this one, indented alike.
    pub fn line_after(&self, item: Span, text: &str) -> Edit {
        let source = &self.spec.source;
        let first = source.slice(source.line_span(source.line_of(item.start)));
        let indent = &first[..first.len() - first.trim_start().len()];
        let last = source.line_span(source.line_of(item.end));
        let rest = source.slice(Span { start: item.end, end: last.end }).trim_start();
        let end = if rest.is_empty() || rest.starts_with("//") { last.end } else { item.end };
        Edit::insert(end, format!("{}{indent}{text}", self.line_end))
    }

    pub fn block_at_end(&self, rules: &[String]) -> Edit {
        let end = self.line_end;
        let lines = rules.iter().map(|rule| format!("    {rule}{end}")).join("");
        let text = format!("{end}rule_start{end}{lines}rule_end{end}");
        Edit::insert(self.spec.source.text().len() as u32, text)
    }

    /// The comments within a span, each ending its line.
    fn comments_in(&self, span: Span) -> String {
        let source = &self.spec.source;
        let comments = tokens(source.text(), span).filter(|it| it.kind == TokenKind::Comment);
        comments.map(|it| format!("{}{}", source.slice(it.span), self.line_end)).join("")
    }

    /// Takes a clause out, with the blanks before it. Comments within it stay.
    pub fn erase(&self, clause: Span) -> Edit {
        let before = &self.spec.source.text()[..clause.start as usize];
        match self.comments_in(clause) {
            kept if kept.is_empty() => {
                let start = before.trim_end_matches([' ', '\t']).len() as u32;
                Edit::replace(Span { start, ..clause }, "")
            }
            kept => Edit::replace(clause, format!(" {kept}")),
        }
    }

    /// The first `then` within a span, and the end of the word before it.
    pub fn then_in(&self, span: Span) -> Option<(Span, u32)> {
        let mut pairs = self.code(span).tuple_windows();
        let is_then = |&(_, word): &(Span, Span)| self.is_word(word, "then");
        pairs.find(is_then).map(|(before, then)| (then, before.end))
    }

    /// Takes an item out. A comment that allows one of its findings would pass to the next item, so
    /// it becomes a plain comment.
    pub fn remove(&self, name: &str, item: Span) -> Vec<Edit> {
        let allows = allows_at(&self.spec.allows, item.start).map(|(_, allow)| allow.span);
        let mut edits = vec![self.remove_text(item, self.comments_in(item))];
        for allow in allows.dedup() {
            let written = self.spec.source.slice(allow);
            let plain = format!("for the removed {name}, {written}");
            match item.contains(allow) {
                true => edits[0].text = edits[0].text.replace(written, &plain),
                false => edits.push(Edit::replace(allow, plain)),
            }
        }
        edits
    }

    /// Puts `kept` in place of a text, and takes its line out if that leaves it blank.
    pub fn remove_text(&self, item: Span, kept: String) -> Edit {
        let source = &self.spec.source;
        let [first, last] = [item.start, item.end].map(|it| source.line_span(source.line_of(it)));
        let around = [Span { end: item.start, ..first }, Span { start: item.end, ..last }];
        if !kept.is_empty() || around.iter().any(|&it| !source.slice(it).trim().is_empty()) {
            return Edit::replace(item, kept);
        }
        let after = &source.text()[last.end as usize..];
        let line_end = if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
        Edit::replace(Span { start: first.start, end: last.end + line_end as u32 }, "")
    }
}
