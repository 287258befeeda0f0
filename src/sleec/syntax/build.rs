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
        R::state_definition => ItemKind::Fluent(Box::new(builder.fluent())),
        R::group => ItemKind::Group { name: builder.defined_name(), members: builder.members() },
        R::priority => ItemKind::Priority(Box::new(builder.priority())),
        R::rule_item => ItemKind::Rule(Box::new(builder.rule())),
        R::behaviour => ItemKind::Behaviour(Box::new(builder.behaviour())),
        _ => ItemKind::Relation(Box::new(builder.relation(rule))),
    }
}

/// The span of any larger match may take in the space and comments after it, so spans are made
/// from words and symbols alone.
fn is_word_or_symbol(rule: R) -> bool {
    !matches!(rule, R::fact | R::trigger | R::response | R::defeater | R::braced | R::duty)
        && !matches!(rule, R::duration | R::amount | R::condition | R::plain_condition)
}

fn guard(name: Span, never: Span, event: Span, condition: Option<Expression>) -> Rule {
    let (not, span) = (Some(never), never.to(event));
    let duty =
        Duty { not, event, limit: None, until: None, fallback: None, alternative: None, span };
    let response = Response { default: Branch::Duty(Box::new(duty)), defeaters: Vec::new() };
    let trigger = Trigger::Event(event, condition);
    Rule { name, never: Some(never), quota: None, trigger, response, if_overridden: None }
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

    /// Passes over words and symbols that the grammar leaves no choice about.
    fn pass(&mut self, count: usize) {
        for _ in 0..count {
            self.next();
        }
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
            R::kw_decimal => MeasureType::Decimal,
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

    fn fluent(&mut self) -> Fluent {
        let name = self.defined_name();
        // Either `: from` or `<{`.
        self.pass(2);
        let from = self.list(R::event);
        if self.take(R::kw_until).is_none() && self.take(R::close_curly).is_some() {
            // The `, {` between the two sets.
            self.pass(2);
        }
        let until = self.list(R::event);
        self.take(R::close_curly);
        self.take(R::close_angle);
        let value = self.take(R::kw_initially).map(|_| self.next());
        Fluent { name, from, until, initially: value.map(|it| (it.rule == R::kw_true, it.span)) }
    }

    /// The names of one kind that come next, with commas between them.
    fn list(&mut self, kind: R) -> Vec<Span> {
        let mut names = Vec::from_iter(self.take(kind));
        while self.take(R::comma).is_some() {
            names.push(self.next().span);
        }
        names
    }

    fn members(&mut self) -> Vec<Span> {
        self.take(R::colon);
        self.list(R::item_name)
    }

    fn priority(&mut self) -> Priority {
        let higher = self.list(R::item_name);
        self.take(R::kw_overrides);
        Priority { higher, lower: self.list(R::item_name) }
    }

    fn item_name(&mut self) -> Span {
        let name = self.next().span;
        self.take(R::name_mark);
        name
    }

    fn rule(&mut self) -> Rule {
        let name = self.item_name();
        let keyword = self.next();
        let mut rule = match keyword.rule {
            R::kw_never => {
                let event = self.next().span;
                guard(name, keyword.span, event, self.take(R::kw_when).map(|_| self.condition()))
            }
            R::kw_at => self.quota(name, keyword.span),
            _ => {
                let trigger = self.trigger();
                self.take(R::kw_then);
                let response = self.response();
                Rule { name, never: None, quota: None, trigger, response, if_overridden: None }
            }
        };
        rule.if_overridden = self.take(R::kw_if).map(|word| {
            self.pass(2);
            Box::new(IfOverridden { response: self.response(), span: word.to(self.last) })
        });
        rule
    }

    fn quota(&mut self, name: Span, at: Span) -> Rule {
        let words = at.to(self.next().span);
        let (most, event) = (self.amount(), self.next().span);
        self.take(R::kw_within);
        let quota = Quota { most, within: self.duration(), span: at.to(self.last) };
        Rule { quota: Some(Box::new(quota)), ..guard(name, words, event, None) }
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
        if let Some(event) = self.take(R::event) {
            return Trigger::Event(event, self.take(R::kw_and).map(|_| self.condition()));
        }
        Trigger::Rise(self.condition(), self.next().span.to(self.next().span))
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
        if let Some(every) = self.take(R::kw_every) {
            return Some(Limit::Every { period: self.duration(), span: every.to(self.last) });
        }
        let Some(within) = self.take(R::kw_within) else {
            let eventually = self.take(R::kw_eventually).map(Limit::Eventually);
            return eventually.or_else(|| self.take(R::kw_immediately).map(Limit::Immediately));
        };
        let from = self.take(R::open_square).map(|_| self.duration());
        self.take(R::comma);
        let to = self.duration();
        self.take(R::close_square);
        Some(Limit::Within { from, to, span: within.to(self.last) })
    }

    fn amount(&mut self) -> Expression {
        self.expression(Some(Level::Comparison))
    }

    fn look_back(&mut self, event: Span) -> Box<LookBack> {
        let within = self.take(R::kw_in).map(|_| {
            self.pass(2);
            self.duration()
        });
        Box::new(LookBack { event, within })
    }

    fn duration(&mut self) -> Duration {
        let amount = self.amount();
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
            R::open_round => ExpressionKind::Parenthesised(self.rest_of_brackets()),
            R::kw_abs => {
                self.take(R::open_round);
                ExpressionKind::Abs(self.rest_of_brackets())
            }
            R::kw_count => {
                self.take(R::kw_of);
                let event = self.next().span;
                ExpressionKind::Count(self.look_back(event))
            }
            R::name if self.take(R::kw_happened).is_some() => {
                ExpressionKind::Happened(self.look_back(first.span))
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

    fn rest_of_brackets(&mut self) -> Box<Expression> {
        let inner = Box::new(self.condition());
        self.take(R::close_round);
        inner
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
