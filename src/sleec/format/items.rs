//! Definitions, rules, concerns, purposes and relations.

use super::dialect::{Construct, Dialect};
use super::expressions::whole_number;
use super::printer::Printer;
use crate::base::source::Span;
use crate::sleec::syntax::tokens::{TokenKind, code_tokens};
use crate::sleec::syntax::tree::*;

impl Printer<'_> {
    pub fn item(&mut self, item: &Item) {
        match &item.kind {
            &ItemKind::Event { name, actor } => {
                self.defined_name(name);
                if let Some((_, span)) = actor {
                    self.target.needs(Construct::Actor, span);
                }
            }
            ItemKind::Measure { name, kind, actor } => {
                self.defined_name(*name);
                if self.target.is_decimal(*name) {
                    self.target.needs(Construct::Decimal, item.span);
                }
                if let MeasureType::Scale(levels) = kind {
                    self.scale(levels, item.span);
                }
                if let Some((_, span)) = actor {
                    self.target.needs(Construct::MeasureActor, *span);
                }
            }
            &ItemKind::Constant { name, value } => self.constant(name, value),
            ItemKind::Rule(rule) => self.rule(rule),
            ItemKind::Behaviour(behaviour) => self.behaviour(behaviour),
            ItemKind::Relation(relation) => self.relation(relation),
            ItemKind::Fluent(fluent) => self.fluent(fluent, item.span),
            ItemKind::Group { name, members } => {
                self.name(*name);
                self.names(members);
            }
            ItemKind::Priority(priority) => {
                self.target.needs(Construct::Priority, item.span);
                self.names(&priority.higher);
                self.may_wrap();
                self.names(&priority.lower);
            }
            ItemKind::Unread => self.verbatim(item.span),
        }
        self.copy_to(item.span.end);
    }

    fn rule(&mut self, rule: &Rule) {
        let Rule { name, never, quota, trigger, response, if_overridden } = rule;
        self.item_name(*name, never.unwrap_or(trigger.span()));
        if let Some(Quota { most, within, span }) = quota.as_deref() {
            if !self.refuses(Construct::Quota, *span) {
                self.expression(most);
                self.trigger(trigger);
                self.may_wrap();
                self.duration(within);
            }
        } else {
            self.trigger(trigger);
            if let Some(never) = never {
                self.target.needs(Construct::Guard, *never);
            } else {
                self.may_wrap();
                self.response(response, 2, self.is(Dialect::Tk));
            }
        }
        if let Some(IfOverridden { response, span }) = if_overridden.as_deref()
            && !self.refuses(Construct::IfOverridden, *span)
        {
            self.new_line(2);
            self.response(response, 3, false);
        }
    }

    fn fluent(&mut self, Fluent { name, from, until, initially }: &Fluent, item: Span) {
        self.target.needs(Construct::State, item);
        self.name(*name);
        let symbol = |wanted| {
            let mut all = code_tokens(self.source.text(), item);
            all.find(|it| it.kind == TokenKind::Symbol(wanted)).map(|it| it.span)
        };
        let angles = symbol('<').zip(symbol('>'));
        if let Some((open, _)) = angles {
            self.copy_to(open.end);
            self.no_space();
        }
        self.names(from);
        if angles.is_none() && !until.is_empty() {
            self.may_wrap();
        }
        self.names(until);
        if let Some((_, close)) = angles {
            self.copy_to(close.start);
            self.no_space();
            self.copy_to(close.end);
        }
        if initially.is_some() {
            self.may_wrap();
        }
    }

    /// Prints a list, which may wrap after each comma.
    fn names(&mut self, names: &[Span]) {
        for (index, &name) in names.iter().enumerate() {
            self.copy_to(name.start);
            if index > 0 {
                self.may_wrap();
            }
            self.name(name);
        }
    }

    fn defined_name(&mut self, name: Span) {
        self.target.check_spelling(name);
        self.name(name);
    }

    /// Prints an item's name. A conversion drops the `:` or `:=` between it and `later`.
    fn item_name(&mut self, name: Span, later: Span) {
        self.target.check_item_name(name);
        self.defined_name(name);
        if self.converts() {
            let keyword =
                self.code_between(name, later).find(|it| matches!(it.kind, TokenKind::Word(_)));
            self.drop_to(keyword.map_or(later, |it| it.span).start);
        }
    }

    fn scale(&mut self, levels: &[Span], item: Span) {
        let open = self.code_between(Span { end: item.start, ..item }, levels[0]).last();
        let open = open.expect("a bracket comes before the first level").span;
        self.copy_to(open.start);
        self.no_space();
        self.replace(open, if self.converts() { "(" } else { self.source.slice(open) });
        for (index, &level) in levels.iter().enumerate() {
            self.copy_to(level.start);
            if index > 0 {
                self.may_wrap();
            }
            self.defined_name(level);
        }
        if self.converts() {
            let end = Span { start: item.end, ..item };
            let close = self.code_between(levels[levels.len() - 1], end).next();
            self.replace(close.expect("a bracket comes after the last level").span, ")");
        }
    }

    fn constant(&mut self, name: Span, value: ConstantValue) {
        self.defined_name(name);
        let (ConstantValue::Name(last) | ConstantValue::Number { digits: last, .. }) = value;
        if self.converts() {
            self.insert("=");
            self.drop_to(last.start);
        }
        self.copy_to(last.start);
        match value {
            // LEGOS-SLEEC would take a second name for a constant as 0.
            ConstantValue::Name(other) if self.is(Dialect::Legos) => {
                let (negative, digits) = self.target.number_of(value);
                self.replace(other, whole_number(self.source.slice(digits), negative));
            }
            ConstantValue::Name(other) => self.name(other),
            ConstantValue::Number { negative, digits } => {
                if self.source.slice(digits).bytes().all(|digit| matches!(digit, b'0' | b'.')) {
                    self.target.needs(Construct::ZeroConstant, digits);
                }
                if negative && !self.converts() {
                    self.no_space();
                }
                self.number(digits, negative && self.converts());
            }
        }
    }

    fn behaviour(&mut self, Behaviour { name, facts }: &Behaviour) {
        self.item_name(*name, facts[0].keyword);
        for (index, Fact { keyword, trigger, responses }) in facts.iter().enumerate() {
            if index > 0 {
                self.new_line(1 + index);
            }
            self.trigger(trigger);
            let is_when = self.source.slice(*keyword).eq_ignore_ascii_case("when");
            for (place, (word, response)) in responses.iter().enumerate() {
                match place {
                    0 => self.may_wrap(),
                    _ => self.new_line(2 + index),
                }
                if self.converts() {
                    self.replace(*word, if is_when && place == 0 { "then" } else { "while" });
                }
                self.response(response, 2 + index + place.min(1), false);
            }
        }
    }

    fn trigger(&mut self, trigger: &Trigger) {
        match trigger {
            Trigger::Event(event, condition) => {
                self.name(*event);
                if let Some(condition) = condition {
                    self.may_wrap();
                    self.expression(condition);
                }
            }
            Trigger::Rise(condition, words) => {
                if !self.refuses(Construct::Rise, trigger.span()) {
                    self.expression(condition);
                    self.may_wrap();
                    self.copy_to(words.end);
                }
            }
        }
    }

    /// Prints a response, whose defeaters and fallbacks start lines at `depth`. The other tools
    /// allow braces round its first branch only in some places, which `may_be_braced` marks.
    fn response(&mut self, response: &Response, depth: usize, may_be_braced: bool) {
        let Response { default, defeaters } = response;
        match default {
            Branch::Braced(inner, span)
                if self.converts() && !(may_be_braced && defeaters.is_empty()) =>
            {
                self.copy_to(span.start);
                self.drop_to(span.start + 1);
                self.response(inner, depth, false);
                self.drop_to(span.end);
            }
            Branch::Braced(..) if !defeaters.is_empty() => self.branch(default, depth + 1),
            _ => self.branch(default, depth),
        }
        for Defeater { condition, response, span: _ } in defeaters {
            self.new_line(depth);
            self.expression(condition);
            if let Some(branch) = response {
                if let Some(nested) = first_defeater(branch) {
                    self.target.needs(Construct::NestedDefeater, nested.span);
                }
                self.may_wrap();
                self.branch(branch, depth + 1);
            }
        }
    }

    fn branch(&mut self, branch: &Branch, depth: usize) {
        match branch {
            Branch::Duty(duty) => self.duty(duty, depth),
            Branch::Braced(response, _) => self.response(response, depth, false),
        }
        self.copy_to(branch.span().end);
    }

    fn duty(&mut self, duty: &Duty, depth: usize) {
        let Duty { not, event, limit: _, until, fallback, alternative, span: _ } = duty;
        if not.is_none() {
            self.target.check_demanded_event(*event);
        }
        self.name(*event);
        self.limit(duty);
        self.check_fallback(duty);
        if let Some((word, event)) = *until {
            self.target.needs(Construct::Until, word.to(event));
            self.may_wrap();
            self.name(event);
        }
        if let Some(fallback) = fallback {
            self.new_line(depth);
            self.branch(fallback, depth + 1);
        }
        if let Some(alternative) = alternative {
            self.target.needs(Construct::Choice, alternative.span());
            match fallback {
                Some(_) => self.new_line(depth),
                None => self.may_wrap(),
            }
            self.branch(alternative, depth + usize::from(fallback.is_some()));
        }
    }

    fn relation(&mut self, relation: &Relation) {
        match &relation.kind {
            &RelationKind::Events(_, first, second) => {
                self.name(first);
                self.name(second);
            }
            // LEGOS-SLEEC would take `opposite` only as "never both".
            RelationKind::Measures(MeasureRelation::Opposite, first, second)
                if self.is(Dialect::Legos) =>
            {
                self.replace(relation.keyword, "iff");
                self.expression(first);
                self.may_wrap();
                self.copy_to(second.span.start);
                self.bracketed(true, |it| {
                    it.insert("not");
                    it.expression(second);
                });
            }
            RelationKind::Measures(_, first, second) => {
                self.expression(first);
                self.may_wrap();
                self.expression(second);
            }
            RelationKind::Invariant(condition) => self.expression(condition),
            RelationKind::Mixed(_, event, condition) => {
                self.name(*event);
                self.expression(condition);
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                if end.is_none() {
                    self.target.needs(Construct::HoldsForEver, condition.span);
                }
                let on_events = [start].into_iter().chain(end).filter(|it| it.event().is_some());
                for condition in on_events.flat_map(Trigger::condition) {
                    self.target.needs(Construct::ConditionalSpan, condition.span);
                }
                self.trigger(start);
                self.may_wrap();
                self.expression(condition);
                if let Some(end) = end {
                    self.trigger(end);
                }
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.target.needs(Construct::HoldsFor, duration.span());
                self.trigger(start);
                self.may_wrap();
                self.expression(condition);
                self.duration(duration);
            }
        }
    }
}

/// The first defeater of a branch as a whole, as opposed to one of its fallback.
fn first_defeater(branch: &Branch) -> Option<&Defeater> {
    let Branch::Braced(response, _) = branch else { return None };
    first_defeater(&response.default).or(response.defeaters.first())
}
