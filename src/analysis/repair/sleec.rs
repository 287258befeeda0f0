//! Writes new SLEEC text in the manner of the file that it is for.

use itertools::Itertools;

use super::edit::Edit;
use super::habit::Habit;
use crate::base::source::Span;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{
    Condition, DutyKind, Limit, Reading, Rule, Spec, allows_at, in_largest_unit,
};
use crate::sleec::syntax::tokens::{TokenKind, code_tokens, tokens};

pub(super) struct SleecWriter<'s> {
    pub spec: &'s Spec,
    pub habit: Habit,
    line_end: &'static str,
}

impl<'s> SleecWriter<'s> {
    pub fn new(spec: &'s Spec, is_portable: bool) -> Self {
        let habit = if is_portable { Habit::OF_LEGOS } else { Habit::of(spec) };
        SleecWriter { spec, habit, line_end: spec.source.line_end() }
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
    pub fn timing(&self, duty: &Obligation) -> String {
        self.words(Span { end: self.end_of(duty), ..self.limit_span(duty) })
    }

    /// The text at a span on one line, without its comments and with a space before it.
    pub fn words(&self, span: Span) -> String {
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
        before.and_then(|it| self.last_word(it)).unwrap_or(rule.item.span).end
    }

    /// All of a rule that follows its name.
    pub fn body(&self, rule: &Rule) -> Option<Span> {
        let rest = Span { start: rule.item.name_span.end, ..rule.item.span };
        let is_keyword = |&it: &Span| self.spec.source.slice(it).starts_with(char::is_alphabetic);
        Some(Span { start: self.code(rest).find(is_keyword)?.start, ..rest })
    }

    /// The words of `at most 3 E within d`. The condition of such a guard is not in the text.
    pub fn quota(&self, rule: &Rule) -> Option<Span> {
        let guard = Span { end: self.end_of_response(rule), ..self.body(rule)? };
        let first = self.code(guard).next()?;
        (rule.is_guard() && !self.is_word(first, "never")).then_some(guard)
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

    pub fn last_word(&self, span: Span) -> Option<Span> {
        self.code(span).last()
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

    /// Ends a rule with a clause about all of it. After a defeater or a fallback that gets a line of its
    /// own, so that nobody reads it as a part of them.
    pub fn last_clause(&self, rule: &Rule, clause: &str) -> Edit {
        if rule.norm.response().is_none_or(|it| it.nodes().count() == 1) {
            return Edit::insert(rule.item.span.end, format!(" {clause}"));
        }
        self.line_after(rule.item.span, &format!("    {clause}"))
    }

    /// Puts new rules after all others.
    pub fn add_rules(&self, rules: &[String]) -> Vec<Edit> {
        if let Some(last) = self.spec.rules.last() {
            return rules.iter().map(|rule| self.line_after(last.item.span, rule)).collect();
        }
        let end = self.line_end;
        let lines = rules.iter().map(|rule| format!("    {rule}{end}")).join("");
        let text = format!("{end}rule_start{end}{lines}rule_end{end}");
        vec![Edit::insert(self.spec.source.text().len() as u32, text)]
    }

    /// Names like `base` that no rule or group has.
    pub fn free_names(&self, base: &str) -> impl Iterator<Item = String> {
        let base = base.replace(['.', '-'], "_");
        let names =
            (1..).map(move |it| if it == 1 { base.clone() } else { format!("{base}_{it}") });
        let Spec { rules, groups, .. } = self.spec;
        let items = || rules.iter().map(|it| &it.item).chain(groups.iter().map(|it| &it.item));
        names.filter(move |name| items().all(|it| !it.name.eq_ignore_ascii_case(name)))
    }

    /// The comments within a span, each ending its line.
    pub fn comments_in(&self, span: Span) -> String {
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

    /// The word after the first `then` within a span.
    pub fn after_then(&self, span: Span) -> Option<Span> {
        self.code(Span { start: self.then_in(span)?.0.end, ..span }).next()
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
