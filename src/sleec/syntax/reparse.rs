//! Parses an edited text by moving the items that no edit comes near, and parsing only the rest.

use super::parse::parse;
use super::tree::{
    Branch, Comment, Duration, Duty, Expression, ExpressionKind, Item, ItemKind, Limit,
    MeasureType, Response, Tree, Trigger,
};
use crate::base::diagnostic::Diagnostics;
use crate::base::source::{Source, Span};

/// The tree of `source`, which is the text of `old` after some replacements. Each is a span of the
/// old text and the length of what stands there now. They must be sorted, and open no comment.
pub(crate) fn reparse(
    old: &Tree,
    replacements: &[(Span, usize)],
    source: &Source,
    diagnostics: &mut Diagnostics,
) -> Tree {
    let mut rest = source.text().as_bytes().to_vec();
    let (mut kept, mut comments) = (Vec::new(), Vec::new());
    let mut old_comments = old.comments.iter().peekable();
    for (place, block) in old.blocks.iter().enumerate() {
        let (Some(first), Some(last)) = (block.start, block.end) else { continue };
        for (index, item) in block.items.iter().enumerate() {
            let before = index.checked_sub(1).map_or(first, |it| block.items[it].span).end;
            let next = block.items.get(index + 1).map_or(last, |it| it.span).start;
            let earlier = replacements.partition_point(|it| it.0.end < before);
            if replacements.get(earlier).is_some_and(|it| it.0.start <= next) {
                continue;
            }
            let growth = |it: &(Span, usize)| it.1 as i32 - it.0.range().len() as i32;
            let shift = Shift(replacements[..earlier].iter().map(growth).sum());
            let Some(moved) = shift.item(item) else { continue };
            kept.push((place, moved));
            while let Some(comment) = old_comments.next_if(|it| it.span.start < next) {
                let span = (comment.span.start > item.span.start).then(|| shift.of(comment.span));
                comments.extend(span.map(|span| Comment { span, ..*comment }));
            }
            let own = &mut rest[shift.of(Span { end: next, ..item.span }).range()];
            own.iter_mut().filter(|it| !matches!(it, b'\n' | b'\r')).for_each(|it| *it = b' ');
        }
    }
    let rest = String::from_utf8(rest).expect("only whole characters were blanked");
    let mut tree = parse(&Source::new(rest), diagnostics);
    for (place, item) in kept {
        if let Some(block) = tree.blocks.get_mut(place) {
            block.items.push(item);
        }
    }
    tree.blocks.iter_mut().for_each(|block| block.items.sort_by_key(|it| it.span));
    tree.comments.extend(comments);
    tree.comments.sort_by_key(|it| it.span);
    tree
}

/// Moves spans by so many bytes.
#[derive(Clone, Copy)]
struct Shift(i32);

impl Shift {
    fn of(self, Span { start, end }: Span) -> Span {
        Span { start: start.wrapping_add_signed(self.0), end: end.wrapping_add_signed(self.0) }
    }

    fn span(self, span: &mut Span) {
        *span = self.of(*span);
    }

    /// `None` for the kinds of item of which a file has few. They are parsed again.
    fn item(self, item: &Item) -> Option<Item> {
        let mut kind = item.kind.clone();
        match &mut kind {
            ItemKind::Event { name, actor }
            | ItemKind::Measure {
                name,
                actor,
                kind: MeasureType::Boolean | MeasureType::Numeric,
            } => {
                self.span(name);
                actor.iter_mut().for_each(|it| self.span(&mut it.1));
            }
            ItemKind::Rule(rule) if rule.quota.is_none() => {
                self.span(&mut rule.name);
                rule.never.iter_mut().for_each(|it| self.span(it));
                self.trigger(&mut rule.trigger);
                self.response(&mut rule.response);
                if let Some(later) = &mut rule.if_overridden {
                    self.span(&mut later.span);
                    self.response(&mut later.response);
                }
            }
            ItemKind::Behaviour(behaviour) => {
                self.span(&mut behaviour.name);
                for fact in &mut behaviour.facts {
                    self.span(&mut fact.keyword);
                    self.trigger(&mut fact.trigger);
                    for (word, response) in &mut fact.responses {
                        self.span(word);
                        self.response(response);
                    }
                }
            }
            _ => return None,
        }
        Some(Item { kind, span: self.of(item.span) })
    }

    fn trigger(self, trigger: &mut Trigger) {
        let (words, condition) = match trigger {
            Trigger::Event(event, condition) => (event, condition.as_mut()),
            Trigger::Rise(condition, words) => (words, Some(condition)),
        };
        self.span(words);
        condition.into_iter().for_each(|it| self.expression(it));
    }

    fn response(self, Response { default, defeaters }: &mut Response) {
        self.branch(default);
        for defeater in defeaters {
            self.span(&mut defeater.span);
            self.expression(&mut defeater.condition);
            defeater.response.iter_mut().for_each(|it| self.branch(it));
        }
    }

    fn branch(self, branch: &mut Branch) {
        match branch {
            Branch::Duty(duty) => self.duty(duty),
            Branch::Braced(response, span) => {
                self.span(span);
                self.response(response);
            }
        }
    }

    fn duty(self, Duty { not, event, limit, until, fallback, alternative, span }: &mut Duty) {
        let until = until.iter_mut().flat_map(|(word, event)| [word, event]);
        until.chain(not).chain([event, span]).for_each(|it| self.span(it));
        fallback.iter_mut().chain(alternative).for_each(|it| self.branch(it));
        match limit {
            Some(Limit::Within { from, to, span }) => {
                self.span(span);
                from.iter_mut().chain([to]).for_each(|it| self.duration(it));
            }
            Some(Limit::Every { period, span }) => {
                self.span(span);
                self.duration(period);
            }
            Some(Limit::Eventually(span) | Limit::Immediately(span)) => self.span(span),
            None => {}
        }
    }

    fn duration(self, duration: &mut Duration) {
        self.span(&mut duration.unit);
        self.expression(&mut duration.amount);
    }

    fn expression(self, Expression { kind, span }: &mut Expression) {
        self.span(span);
        match kind {
            ExpressionKind::Truth(_) | ExpressionKind::Number => {}
            ExpressionKind::Name(name) => self.span(name),
            ExpressionKind::Parenthesised(inner)
            | ExpressionKind::Not(inner)
            | ExpressionKind::Negative(inner)
            | ExpressionKind::Abs(inner) => self.expression(inner),
            ExpressionKind::Happened(counted) | ExpressionKind::Count(counted) => {
                self.span(&mut counted.event);
                counted.within.iter_mut().for_each(|it| self.duration(it));
            }
            ExpressionKind::Chain(_, first, links) => {
                self.expression(first);
                for link in links {
                    self.span(&mut link.operator_span);
                    self.expression(&mut link.operand);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_tree_that_parsing_the_whole_text_does() {
        for text in [
            include_str!("../../../case-studies/home-care-robot-corrected.sleec"),
            include_str!("../../../case-studies/farm-drone.sleec"),
        ] {
            let whole = |text: &str| parse(&Source::new(text.into()), &mut Diagnostics::default());
            let old = whole(text);
            let rules = old.items().filter(|it| matches!(it.1.kind, ItemKind::Rule(_)));
            for (_, Item { span, .. }) in rules.step_by(5) {
                let end = Span { start: span.end, ..*span };
                let changes =
                    [(*span, ""), (*span, "É never X /* é */"), (end, "\r\nA overrides B")];
                for (span, new) in changes {
                    let mut edited = text.to_owned();
                    edited.replace_range(span.range(), new);
                    let (source, diagnostics) =
                        (Source::new(edited.clone()), &mut Diagnostics::default());
                    let tree = reparse(&old, &[(span, new.len())], &source, diagnostics);
                    assert!(
                        format!("{tree:?}") == format!("{:?}", whole(&edited)),
                        "{span:?} {new}"
                    );
                }
            }
        }
    }
}
