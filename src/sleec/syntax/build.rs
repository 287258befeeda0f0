//! Turns what the grammar matched into the tree, and gives the operators their precedence.

use pest::iterators::Pair;

use super::grammar::Rule as R;
use super::tree::*;
use super::words::unit_seconds;
use crate::base::source::Span;

/// The item that `pair` matched, in text that starts `offset` bytes into the file.
pub(super) fn item(pair: Pair<'_, R>, offset: usize) -> ItemKind {
    let rule = pair.as_rule();
    let text = pair.get_input();
    // Enough for most items.
    let mut nodes = Vec::with_capacity(64);
    for pair in pair.into_inner().flatten() {
        let rule = pair.as_rule();
        if is_word_or_symbol(rule) {
            let span = pair.as_span();
            nodes.push(Node { rule, span: Span::new(offset + span.start(), offset + span.end()) });
        }
    }
    nodes.reverse();
    let mut builder = Builder { text, offset, nodes, last: Span::default() };
    match rule {
        R::event_definition => builder.event_definition(),
        R::measure_definition => builder.measure_definition(),
        R::constant_definition => builder.constant_definition(),
        R::rule_item => ItemKind::Rule(Box::new(builder.rule())),
        R::behaviour => ItemKind::Behaviour(Box::new(builder.behaviour())),
        _ => ItemKind::Relation(Box::new(builder.relation(rule))),
    }
}

/// The span of any larger match may take in the space and comments after it, so spans are made
/// from words and symbols alone.
fn is_word_or_symbol(rule: R) -> bool {
    !matches!(rule, R::fact | R::trigger | R::response | R::defeater | R::braced | R::duty)
        && !matches!(rule, R::duration | R::amount | R::condition)
}

#[derive(Clone, Copy)]
struct Node {
    rule: R,
    span: Span,
}

/// Walks the words and symbols of an item that the grammar has accepted, so it cannot fail.
struct Builder<'t> {
    text: &'t str,
    offset: usize,
    /// The nodes that are still to be read, in reverse order.
    nodes: Vec<Node>,
    last: Span,
}

impl<'t> Builder<'t> {
    fn next(&mut self) -> Node {
        let node = self.nodes.pop().expect("the grammar matched a whole item");
        self.last = node.span;
        node
    }

    fn take(&mut self, rule: R) -> Option<Span> {
        (self.nodes.last()?.rule == rule).then(|| self.next().span)
    }

    fn text(&self, span: Span) -> &'t str {
        &self.text[span.start as usize - self.offset..span.end as usize - self.offset]
    }

    /// Passes over the first word of a definition, and takes the name.
    fn defined_name(&mut self) -> Span {
        self.next();
        self.next().span
    }

    fn event_definition(&mut self) -> ItemKind {
        let name = self.defined_name();
        ItemKind::Event { name, actor: self.actor() }
    }

    fn actor(&mut self) -> Option<(Actor, Span)> {
        self.take(R::kw_as).map(|_| match self.next() {
            Node { rule: R::kw_system, span } => (Actor::System, span),
            Node { span, .. } => (Actor::Environment, span),
        })
    }

    fn measure_definition(&mut self) -> ItemKind {
        let name = self.defined_name();
        self.take(R::colon);
        let kind = match self.next().rule {
            R::kw_boolean => MeasureType::Boolean,
            R::kw_numeric => MeasureType::Numeric,
            _ => {
                let mut levels = Vec::new();
                // Each level follows the opening bracket or a comma.
                while !matches!(self.next().rule, R::close_round | R::close_curly) {
                    levels.push(self.next().span);
                }
                MeasureType::Scale(levels)
            }
        };
        ItemKind::Measure { name, kind, actor: self.actor() }
    }

    fn constant_definition(&mut self) -> ItemKind {
        let name = self.defined_name();
        self.take(R::equals);
        self.take(R::arrow);
        let negative = self.take(R::minus).is_some();
        let value = match self.next() {
            Node { rule: R::name, span } => ConstantValue::Name(span),
            Node { span, .. } => ConstantValue::Number { negative, digits: span },
        };
        ItemKind::Constant { name, value }
    }

    fn item_name(&mut self) -> Span {
        let name = self.next().span;
        self.take(R::name_mark);
        name
    }

    fn rule(&mut self) -> Rule {
        let name = self.item_name();
        if let Some(never) = self.take(R::kw_never) {
            return self.guard(name, never);
        }
        self.take(R::kw_when);
        let trigger = self.trigger();
        self.take(R::kw_then);
        Rule { name, never: None, trigger, response: self.response() }
    }

    fn guard(&mut self, name: Span, never: Span) -> Rule {
        let event = self.next().span;
        let condition = self.take(R::kw_when).map(|_| self.condition());
        let (not, span) = (Some(never), never.to(event));
        let duty =
            Duty { not, event, limit: None, until: None, fallback: None, alternative: None, span };
        let response = Response { default: Branch::Duty(Box::new(duty)), defeaters: Vec::new() };
        Rule { name, never: Some(never), trigger: Trigger { event, condition }, response }
    }

    fn behaviour(&mut self) -> Behaviour {
        let name = self.item_name();
        let mut facts = vec![self.fact()];
        while self.take(R::kw_meanwhile).is_some() {
            self.take(R::open_round);
            facts.push(self.fact());
        }
        Behaviour { name, facts }
    }

    fn fact(&mut self) -> Fact {
        let keyword = self.next().span;
        let trigger = self.trigger();
        let mut responses = Vec::new();
        while let Some(word) = self.take(R::kw_then).or_else(|| self.take(R::kw_while)) {
            responses.push((word, self.response()));
        }
        Fact { keyword, trigger, responses }
    }

    fn trigger(&mut self) -> Trigger {
        let event = self.next().span;
        Trigger { event, condition: self.take(R::kw_and).map(|_| self.condition()) }
    }

    fn response(&mut self) -> Response {
        let default = self.branch();
        let mut defeaters = Vec::new();
        while let Some(unless) = self.take(R::kw_unless) {
            let condition = self.condition();
            let response = self.take(R::kw_then).map(|_| self.branch());
            defeaters.push(Defeater { condition, response, span: unless.to(self.last) });
        }
        Response { default, defeaters }
    }

    fn branch(&mut self) -> Branch {
        if let Some(open) = self.take(R::open_curly) {
            let response = Box::new(self.response());
            return Branch::Braced(response, open.to(self.next().span));
        }
        let not = self.take(R::kw_not);
        let event = self.next().span;
        let limit = self.limit();
        let until = self.take(R::kw_until).map(|word| (word, self.next().span));
        let fallback = self.take(R::kw_otherwise).map(|_| self.branch());
        let alternative = self.take(R::kw_else).map(|_| self.branch());
        let span = not.unwrap_or(event).to(self.last);
        Branch::Duty(Box::new(Duty { not, event, limit, until, fallback, alternative, span }))
    }

    fn limit(&mut self) -> Option<Limit> {
        let Some(within) = self.take(R::kw_within) else {
            return self.take(R::kw_eventually).map(Limit::Eventually);
        };
        let from = self.take(R::open_square).map(|_| self.duration());
        self.take(R::comma);
        let to = self.duration();
        self.take(R::close_square);
        Some(Limit::Within { from, to, span: within.to(self.last) })
    }

    fn duration(&mut self) -> Duration {
        let amount = self.expression(Some(Level::Comparison));
        let unit = self.next().span;
        let unit_seconds = unit_seconds(self.text(unit)).expect("the grammar has the same units");
        Duration { amount, unit, unit_seconds }
    }

    fn relation(&mut self, form: R) -> Relation {
        self.take(R::kw_measure);
        let Node { rule: word, span: keyword } = self.next();
        let kind = match form {
            R::event_relation => {
                let relation = match word {
                    R::kw_witness => EventRelation::Witness,
                    R::kw_equal => EventRelation::Equal,
                    R::kw_exclusive => EventRelation::MutualExclusive,
                    _ => EventRelation::HappenBefore,
                };
                RelationKind::Events(relation, self.next().span, self.next().span)
            }
            R::measure_relation if word == R::kw_invariant => {
                RelationKind::Invariant(self.condition())
            }
            R::measure_relation => {
                let relation = match word {
                    R::kw_imply => MeasureRelation::Imply,
                    R::kw_iff => MeasureRelation::Iff,
                    R::kw_exclusive => MeasureRelation::MutualExclusive,
                    _ => MeasureRelation::Opposite,
                };
                RelationKind::Measures(relation, self.condition(), self.condition())
            }
            R::mixed_relation => {
                let relation = match word {
                    R::kw_includes => MixedRelation::Includes,
                    R::kw_forbid => MixedRelation::Forbid,
                    _ => MixedRelation::Causation,
                };
                RelationKind::Mixed(relation, self.next().span, self.condition())
            }
            _ => self.lasting_relation(),
        };
        Relation { keyword, kind }
    }

    fn lasting_relation(&mut self) -> RelationKind {
        let start = self.trigger();
        self.take(R::kw_then);
        let condition = self.condition();
        if self.take(R::kw_for).is_some() {
            return RelationKind::HoldsFor { start, condition, duration: self.duration() };
        }
        let end = self.take(R::kw_until).map(|_| self.trigger());
        RelationKind::HoldsUntil { start, condition, end }
    }

    fn condition(&mut self) -> Expression {
        self.expression(None)
    }

    /// An operand with every following operator that binds more tightly than `above`.
    fn expression(&mut self, above: Option<Level>) -> Expression {
        let mut left = self.operand();
        while let Some(level) = self.operator().map(Operator::level).filter(|&l| Some(l) > above) {
            let mut links = Vec::with_capacity(1);
            while let Some(operator) = self.operator().filter(|next| next.level() == level) {
                let operator_span = self.next().span;
                links.push(Link { operator, operator_span, operand: self.expression(Some(level)) });
            }
            let span = left.span.to(self.last);
            left = Expression { kind: ExpressionKind::Chain(level, Box::new(left), links), span };
        }
        left
    }

    fn operand(&mut self) -> Expression {
        let first = self.next();
        let kind = match first.rule {
            R::kw_not => ExpressionKind::Not(Box::new(self.expression(Some(Level::Logic)))),
            R::minus => ExpressionKind::Negative(Box::new(self.operand())),
            R::open_round => {
                let inner = Box::new(self.condition());
                self.take(R::close_round);
                ExpressionKind::Parenthesised(inner)
            }
            R::open_curly => {
                let name = self.next().span;
                self.take(R::close_curly);
                ExpressionKind::Name(name)
            }
            R::number => ExpressionKind::Number,
            R::kw_true | R::kw_false => ExpressionKind::Truth(first.rule == R::kw_true),
            _ => ExpressionKind::Name(first.span),
        };
        Expression { kind, span: first.span.to(self.last) }
    }

    /// The operator that comes next, if one does.
    fn operator(&self) -> Option<Operator> {
        let node = self.nodes.last()?;
        Some(match node.rule {
            R::kw_and => Operator::And,
            R::kw_or => Operator::Or,
            R::plus => Operator::Plus,
            R::minus => Operator::Minus,
            R::times => Operator::Times,
            R::comparison => match self.text(node.span) {
                "<" => Operator::Less,
                "<=" | "≤" => Operator::AtMost,
                "=" | "==" => Operator::Equal,
                ">=" | "≥" => Operator::AtLeast,
                ">" => Operator::Greater,
                _ => Operator::Unequal,
            },
            _ => return None,
        })
    }
}
