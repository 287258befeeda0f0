//! Builds the specification from the tree, item by item.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::expression::negation;
use super::model::*;
use super::reading::{self, Reading};
use super::scope::{Scope, Wanted};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::base::source::{Source, Span};
use crate::sleec::syntax::tokens::is_space;
use crate::sleec::syntax::tree::{
    self, Comment, EventRelation, ItemKind, MeasureRelation, MeasureType, MixedRelation, Tree,
};
use crate::sleec::syntax::words::{BlockKind, modern_spelling, normalise};

/// Checks every item that parsed. There is a specification if `diagnostics` ends with no error.
pub(super) fn resolve(
    source: &Source,
    tree: &Tree,
    asked: Option<Reading>,
    diagnostics: &mut Diagnostics,
) -> Option<Spec> {
    let (earlier, mut read_as_decimal) = (diagnostics.clone(), BTreeMap::new());
    let spec = resolve_once(source, tree, asked, &mut read_as_decimal, diagnostics);
    if read_as_decimal.is_empty() {
        return spec;
    }
    // A measure that turned out to be a decimal is one in the items above that place too.
    *diagnostics = earlier;
    resolve_once(source, tree, asked, &mut read_as_decimal, diagnostics)
}

fn resolve_once(
    source: &Source,
    tree: &Tree,
    asked: Option<Reading>,
    read_as_decimal: &mut BTreeMap<MeasureId, Span>,
    diagnostics: &mut Diagnostics,
) -> Option<Spec> {
    let chosen_reading = reading::choose(asked, tree, source, diagnostics);
    let (attributions, unread) = super::read_attributions(tree, source);
    unread.into_iter().for_each(|warning| diagnostics.push(warning));
    let mut scope = Scope::new(source, tree, chosen_reading.unwrap_or_default(), diagnostics);
    scope.read_as_decimal.clone_from(read_as_decimal);
    let (mut events, mut measures, mut rules) = (Vec::new(), Vec::new(), Vec::new());
    let (mut concerns, mut purposes, mut relations) = (Vec::new(), Vec::new(), Vec::new());
    let (mut fluents, mut groups, mut priorities) = (Vec::new(), Vec::new(), Vec::new());
    let item_at = |span: Span, name_span: Span| Item {
        name: normalise(source.slice(name_span)).into_owned(),
        name_span,
        span,
        line: source.line_of(name_span.start),
        comment: comment_above(source, &tree.comments, span),
        attribution: super::Attribution::of(&attributions, span).clone(),
    };
    // States come first, because a condition holds the state that it names.
    for (_, item) in tree.items() {
        if let ItemKind::Fluent(fluent) = &item.kind {
            fluents.extend(scope.define_fluent(item_at(item.span, fluent.name), fluent));
        }
    }
    for (block, &tree::Item { ref kind, span }) in tree.items() {
        let item = |name_span| item_at(span, name_span);
        match kind {
            ItemKind::Event { name, .. } | ItemKind::Measure { name, .. }
                if scope.is_repeated(*name) => {}
            ItemKind::Event { name, actor } => {
                events.push(Event { item: item(*name), actor: actor.map(|(actor, _)| actor) });
            }
            ItemKind::Measure { name, kind, actor } => {
                let (kind, actor) = (scope.measure_kind(kind), actor.map(|(actor, _)| actor));
                measures.push(Measure { item: item(*name), kind, actor });
            }
            ItemKind::Rule(rule) => {
                let item = item(rule.name);
                rules.extend(scope.rule(item, rule));
            }
            ItemKind::Behaviour(behaviour) => {
                let item = item(behaviour.name);
                let facts = all(behaviour.facts.iter().map(|fact| scope.fact(fact)));
                let list = if block == BlockKind::Purposes { &mut purposes } else { &mut concerns };
                list.extend(facts.map(|facts| Behaviour { item, facts }));
            }
            ItemKind::Relation(relation) => {
                let line = source.line_of(span.start);
                let kind = scope.relation(relation, span);
                relations.extend(kind.map(|kind| Relation { kind, span, line }));
            }
            ItemKind::Group { name, members } => groups.push((item(*name), &members[..])),
            ItemKind::Priority(priority) => priorities.push((&**priority, span)),
            ItemKind::Constant { .. } | ItemKind::Fluent(_) | ItemKind::Unread => {}
        }
    }
    let (groups, priorities) = scope.priorities(tree, groups, &priorities);
    scope.make_decimal(&mut measures);
    read_as_decimal.clone_from(&scope.read_as_decimal);
    let calendar_durations = std::mem::take(&mut scope.calendar_durations).into_iter().collect();
    scope.warn_of_repeated_names(tree);
    let (allows, unreadable) = super::allow::read(tree, source);
    unreadable.into_iter().for_each(|warning| diagnostics.push(warning));
    let mut spec = (!diagnostics.has_errors()).then(|| Spec {
        source: source.clone(),
        events,
        measures,
        fluents,
        rules,
        groups,
        priorities,
        concerns,
        purposes,
        relations,
        allows,
        attributions,
        chosen_reading,
        calendar_durations,
    })?;
    spec.settle_priorities().map_err(|error| diagnostics.push(*error)).ok()?;
    Some(spec)
}

/// Like collecting into an `Option`, but it goes on after a `None`, to find every error.
pub(super) fn all<T>(parts: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    parts.collect::<Vec<_>>().into_iter().collect()
}

/// `Some(None)` for a part that was not written, and `None` for one with an error.
pub(super) fn optional<T, U>(
    part: &Option<T>,
    resolve: impl FnOnce(&T) -> Option<U>,
) -> Option<Option<U>> {
    part.as_ref().map_or(Some(None), |part| resolve(part).map(Some))
}

pub(crate) fn comment_above(source: &Source, comments: &[Comment], item: Span) -> Option<Span> {
    let earlier = &comments[..comments.partition_point(|comment| comment.span.start < item.start)];
    let mut above: Option<Span> = None;
    for comment in earlier.iter().rev() {
        let below = above.unwrap_or(item).start;
        let lines_apart = source.line_of(below) - source.line_of(comment.span.end);
        let is_adjacent = lines_apart == 1 || lines_apart == 0 && above.is_some();
        let gap = source.slice(Span { start: comment.span.end, end: below });
        if !comment.starts_line || !is_adjacent || !gap.chars().rev().all(is_space) {
            break;
        }
        above = Some(comment.span.to(above.unwrap_or(comment.span)));
    }
    above
}

impl Scope<'_> {
    fn warn_of_repeated_names(&mut self, tree: &Tree) {
        let mut seen = FxHashMap::default();
        for (block, item) in tree.items() {
            let span = match &item.kind {
                ItemKind::Rule(rule) => rule.name,
                ItemKind::Behaviour(behaviour) => behaviour.name,
                _ => continue,
            };
            let first = *seen.entry((block, self.name(span))).or_insert(span);
            if first != span {
                let message =
                    format!("another {} is called {}", block.item_noun(), self.quote(span));
                let warning = Diagnostic::new(Code::DuplicateName, span, message)
                    .with_related(first, "first used here")
                    .with_help("rename one of the two; until then, their lines tell them apart");
                self.diagnostics.push(warning);
            }
        }
    }

    fn measure_kind(&self, kind: &MeasureType) -> MeasureKind {
        match kind {
            MeasureType::Boolean => MeasureKind::Boolean,
            MeasureType::Numeric => MeasureKind::Numeric,
            MeasureType::Decimal => MeasureKind::Decimal,
            MeasureType::Scale(levels) => {
                MeasureKind::Scale(levels.iter().map(|&level| self.name(level).into()).collect())
            }
        }
    }

    fn rule(&mut self, item: Item, rule: &tree::Rule) -> Option<Rule> {
        let is_guard = rule.never.is_some();
        let body = match is_guard {
            true => self.guard(rule),
            false => self.trigger(&rule.trigger).zip(self.response(&rule.response)),
        };
        let if_overridden = optional(&rule.if_overridden, |it| {
            Some(Box::new(IfOverridden { response: self.response(&it.response)?, span: it.span }))
        });
        let (trigger, response) = body?;
        Some(Rule::new(item, trigger, response, if_overridden?, is_guard))
    }

    /// Its event is written once, so it is resolved once.
    fn guard(&mut self, rule: &tree::Rule) -> Option<(Trigger, Response)> {
        let response = self.response(&rule.response);
        let event =
            if let Some(Response::Duty(duty)) = &response { Some(duty.event) } else { None };
        let condition = match &rule.quota {
            Some(quota) => self.quota(quota, event).map(Some),
            None => optional(&rule.trigger.condition(), |it| self.condition(it)),
        };
        Some((Trigger { event, condition: condition? }, response?))
    }

    fn fact(&mut self, fact: &tree::Fact) -> Option<Fact> {
        let trigger = self.trigger(&fact.trigger);
        let responses = all(fact.responses.iter().map(|(_, response)| self.response(response)));
        Some(Fact::new(trigger?, responses?))
    }

    fn trigger(&mut self, trigger: &tree::Trigger) -> Option<Trigger> {
        let (event, condition) = match trigger {
            tree::Trigger::Event(event, condition) => (event, condition),
            tree::Trigger::Rise(condition, _) => {
                let condition = Some(self.rise(condition, trigger.span())?);
                return Some(Trigger { event: None, condition });
            }
        };
        let event = self.event(*event, Wanted::Trigger);
        let condition = optional(condition, |condition| self.condition(condition));
        Some(Trigger { event: Some(event?), condition: condition? })
    }

    fn response(&mut self, response: &tree::Response) -> Option<Response> {
        let default = self.branch(&response.default);
        if response.defeaters.is_empty() {
            return default;
        }
        let defeaters = all(response.defeaters.iter().map(|defeater| self.defeater(defeater)));
        Some(Response::Defeasible { default: Box::new(default?), defeaters: defeaters? })
    }

    fn defeater(&mut self, defeater: &tree::Defeater) -> Option<Defeater> {
        let condition = self.condition(&defeater.condition);
        let response = optional(&defeater.response, |branch| self.branch(branch));
        Some(Defeater { condition: condition?, response: response?, span: defeater.span })
    }

    fn branch(&mut self, branch: &tree::Branch) -> Option<Response> {
        let duty = match branch {
            tree::Branch::Braced(response, _) => return self.response(response),
            tree::Branch::Duty(duty) => duty,
        };
        let event = self.event(duty.event, Wanted::Event);
        let unlimited =
            duty.until.map_or(Limit::Now, |(word, event)| Limit::Eventually(word.to(event)));
        let limit =
            duty.limit.as_ref().map_or(Some(unlimited), |limit| self.limit(limit, duty.not));
        let until = optional(&duty.until, |&(word, event)| {
            Some(EventRef { span: word.to(event), ..self.event(event, Wanted::Event)? })
        });
        let fallback = optional(&duty.fallback, |branch| self.branch(branch).map(Box::new));
        let alternative = optional(&duty.alternative, |branch| self.branch(branch));
        let first = Duty {
            kind: if duty.not.is_some() { DutyKind::Prohibition } else { DutyKind::Demand },
            event: event?,
            head: duty.not.unwrap_or(duty.event).to(duty.event),
            limit: limit?,
            until: until?,
            fallback: fallback?,
            obstacles: Vec::new(),
        };
        let is_immediate = matches!(duty.limit, Some(tree::Limit::Immediately(_)));
        let first = Response::Duty(if is_immediate { first } else { self.reading.apply(first) });
        Some(match alternative? {
            None => first,
            Some(Response::Choice(mut others)) => {
                others.insert(0, first);
                Response::Choice(others)
            }
            Some(other) => Response::Choice(vec![first, other]),
        })
    }

    /// `not` is that word, if the duty is a prohibition.
    fn limit(&mut self, limit: &tree::Limit, not: Option<Span>) -> Option<Limit> {
        let (from, to, span) = match limit {
            tree::Limit::Eventually(span) => return Some(Limit::Eventually(*span)),
            tree::Limit::Immediately(_) => return Some(Limit::Now),
            tree::Limit::Every { period, span } => return self.every(period, *span, not),
            tree::Limit::Within { from, to, span } => (from, to, *span),
        };
        let (from, to) = (optional(from, |from| self.duration(from)), self.duration(to));
        let (from, to) = (from?, to?);
        if let Some(Duration { seconds: Number::Constant(start), .. }) = from
            && matches!(to.seconds, Number::Constant(end) if end < start)
        {
            let error =
                Diagnostic::new(Code::InvalidDuration, span, "this window ends before it starts");
            return self.fail(error.with_help("write the earlier time first"));
        }
        Some(Limit::Within { from, to, span })
    }

    #[inline(never)]
    fn every(&mut self, period: &tree::Duration, span: Span, not: Option<Span>) -> Option<Limit> {
        let period = self.duration(period);
        if let Some(not) = not {
            let error = Diagnostic::new(Code::Syntax, span, "a prohibition cannot have `every`");
            return self.fail(error.with_related(not, "this makes it a prohibition").with_help(
                "to forbid an event for a time, use `within`; to limit how often it happens, write \
                 a rule such as `R at most 1 Remind within 1 day`",
            ));
        }
        let period = period?;
        if period.seconds.as_constant() == Some(0) {
            let message = "a period must be longer than 0";
            let error = Diagnostic::new(Code::InvalidDuration, period.span, message);
            return self.fail(error.with_help("the shortest is `every 1 second`"));
        }
        Some(Limit::Every { period, span })
    }

    fn relation(&mut self, relation: &tree::Relation, span: Span) -> Option<RelationKind> {
        let keyword = relation.keyword;
        if let Some(modern) = modern_spelling(self.source.slice(keyword)) {
            let message = format!("{} is an older spelling of `{modern}`", self.quote(keyword));
            let warning = Diagnostic::new(Code::OlderKeyword, keyword, message);
            let warning = warning.with_help(format!("write `{modern}`"));
            self.diagnostics.push(warning.with_replacement(keyword, modern));
        }
        Some(match &relation.kind {
            &tree::RelationKind::Events(relation, first, second) => {
                let [first, second] = [first, second].map(|name| self.event(name, Wanted::Event));
                match relation {
                    EventRelation::Witness => RelationKind::Witness(first?, second?),
                    EventRelation::Equal => RelationKind::Equal(first?, second?),
                    EventRelation::MutualExclusive => {
                        RelationKind::MutualExclusive(first?, second?)
                    }
                    EventRelation::HappenBefore => RelationKind::HappenBefore(first?, second?),
                }
            }
            tree::RelationKind::Measures(relation, first, second) => {
                let (p, q) = (self.condition(first), self.condition(second));
                let both = Span { start: first.span.start, ..span };
                RelationKind::Invariant(self.invariant(*relation, p?, q?, both)?)
            }
            tree::RelationKind::Invariant(condition) => {
                RelationKind::Invariant(self.condition(condition)?)
            }
            tree::RelationKind::Mixed(relation, event, condition) => {
                let (event, condition) =
                    (self.event(*event, Wanted::Event), self.condition(condition));
                match relation {
                    MixedRelation::Includes => RelationKind::Includes(event?, condition?),
                    MixedRelation::Forbid => RelationKind::Includes(event?, opposite(condition?)),
                    MixedRelation::Causation => RelationKind::Causation(event?, condition?),
                }
            }
            tree::RelationKind::HoldsUntil { start, condition, end } => {
                let (start, condition) = (self.trigger(start), self.condition(condition));
                let end = optional(end, |end| self.trigger(end));
                RelationKind::HoldsUntil { start: start?, condition: condition?, end: end? }
            }
            tree::RelationKind::HoldsFor { start, condition, duration } => {
                let (start, condition) = (self.trigger(start), self.condition(condition));
                let duration = self.duration(duration);
                RelationKind::HoldsFor { start: start?, condition: condition?, duration: duration? }
            }
        })
    }

    fn invariant(
        &mut self,
        relation: MeasureRelation,
        p: Condition,
        q: Condition,
        span: Span,
    ) -> Option<Condition> {
        let any = |parts| Condition { kind: ConditionKind::Any(parts), span };
        match relation {
            MeasureRelation::Imply => Some(any(vec![opposite(p), q])),
            MeasureRelation::MutualExclusive => Some(any(vec![opposite(p), opposite(q)])),
            MeasureRelation::Iff => self.same(p, q, span),
            MeasureRelation::Opposite => self.same(p, q, span).map(opposite),
        }
    }
}

/// A negation that is not in the text, and that therefore takes the span of its condition.
fn opposite(condition: Condition) -> Condition {
    let span = condition.span;
    negation(condition, span)
}
