//! A file as it was written: every name with its span, every bracket and every comment.
//!
//! A span runs from the first character of a node to its last. The spelling of a name, number or
//! keyword is the text at its span; [`super::tokens`] gives what lies between them.

use super::words::BlockKind;
use crate::base::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub blocks: Vec<Block>,
    /// In file order.
    pub comments: Vec<Comment>,
}

impl Tree {
    /// Every item in file order, with the kind of its block.
    pub fn items(&self) -> impl Iterator<Item = (BlockKind, &Item)> {
        self.blocks.iter().flat_map(|block| block.items.iter().map(|item| (block.kind, item)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comment {
    /// With its markers, and without its line end.
    pub span: Span,
    /// Nothing but space and other comments comes before it on its line.
    pub starts_line: bool,
}

/// Only in a file with errors can a block lack one of its words, or hold an item of another kind.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub kind: BlockKind,
    pub start: Option<Span>,
    pub end: Option<Span>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ItemKind {
    Event {
        name: Span,
        actor: Option<(Actor, Span)>,
    },
    Measure {
        name: Span,
        kind: MeasureType,
        actor: Option<(Actor, Span)>,
    },
    Constant {
        name: Span,
        value: ConstantValue,
    },
    Fluent(Box<Fluent>),
    Rule(Box<Rule>),
    /// `group name: members`.
    Group {
        name: Span,
        members: Vec<Span>,
    },
    Priority(Box<Priority>),
    /// A concern or a purpose, as its block says.
    Behaviour(Box<Behaviour>),
    Relation(Box<Relation>),
    /// Text that did not parse, and for which an error has been reported.
    Unread,
}

/// Who brings an event about, or sets a measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Actor {
    System,
    Environment,
}

#[derive(Clone, Debug)]
pub(crate) enum MeasureType {
    Boolean,
    Numeric,
    Decimal,
    Scale(Vec<Span>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ConstantValue {
    Number { negative: bool, digits: Span },
    Name(Span),
}

/// `state name: from … until …`, or `fluent name <{…}, {…}>`.
#[derive(Clone, Debug)]
pub(crate) struct Fluent {
    pub name: Span,
    /// Never empty.
    pub from: Vec<Span>,
    pub until: Vec<Span>,
    /// The word `true` or `false` after `initially`.
    pub initially: Option<(bool, Span)>,
}

/// `higher overrides lower`. Each side has one or more names of rules or groups.
#[derive(Clone, Debug)]
pub(crate) struct Priority {
    pub higher: Vec<Span>,
    pub lower: Vec<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub name: Span,
    /// The word `never`, or the words `at most`, of a guard. `never E when c` is held as
    /// `when E and c then not E`, and a quota as `when E then not E`.
    pub never: Option<Span>,
    pub quota: Option<Box<Quota>>,
    pub trigger: Trigger,
    pub response: Response,
    pub if_overridden: Option<Box<IfOverridden>>,
}

/// `at most N E within d`.
#[derive(Clone, Debug)]
pub(crate) struct Quota {
    pub most: Expression,
    pub within: Duration,
    /// From the word `at` to the unit.
    pub span: Span,
}

/// `if overridden then response`.
#[derive(Clone, Debug)]
pub(crate) struct IfOverridden {
    pub response: Response,
    /// From the word `if` to the end of the response.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Behaviour {
    pub name: Span,
    /// The fact, and then each `meanwhile`, which is written inside the one before it.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    /// The word `when` or `exists`.
    pub keyword: Span,
    pub trigger: Trigger,
    /// Each with its word `then` or `while`.
    pub responses: Vec<(Span, Response)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Trigger {
    /// An event, and the condition after its `and`.
    Event(Span, Option<Expression>),
    /// A condition, and the words `becomes true`.
    Rise(Expression, Span),
}

impl Trigger {
    pub fn event(&self) -> Option<Span> {
        match self {
            Trigger::Event(event, _) => Some(*event),
            Trigger::Rise(..) => None,
        }
    }

    pub fn condition(&self) -> Option<&Expression> {
        match self {
            Trigger::Event(_, condition) => condition.as_ref(),
            Trigger::Rise(condition, _) => Some(condition),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Trigger::Event(event, condition) => {
                event.to(condition.as_ref().map_or(*event, |it| it.span))
            }
            Trigger::Rise(condition, words) => condition.span.to(*words),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub default: Branch,
    pub defeaters: Vec<Defeater>,
}

#[derive(Clone, Debug)]
pub(crate) enum Branch {
    Duty(Box<Duty>),
    /// The span takes in the braces.
    Braced(Box<Response>, Span),
}

impl Branch {
    pub fn span(&self) -> Span {
        match self {
            Branch::Duty(duty) => duty.span,
            Branch::Braced(_, span) => *span,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Duty {
    /// The word `not` of a prohibition.
    pub not: Option<Span>,
    pub event: Span,
    pub limit: Option<Limit>,
    /// The word `until`, and its event.
    pub until: Option<(Span, Span)>,
    /// What follows `otherwise`.
    pub fallback: Option<Branch>,
    /// What follows `else`.
    pub alternative: Option<Branch>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Limit {
    /// The span starts at the word `within`.
    Within {
        from: Option<Duration>,
        to: Duration,
        span: Span,
    },
    Eventually(Span),
    Immediately(Span),
    /// The span starts at the word `every`.
    Every {
        period: Duration,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Duration {
    pub amount: Expression,
    pub unit: Span,
    pub unit_seconds: i64,
}

impl Duration {
    pub fn span(&self) -> Span {
        self.amount.span.to(self.unit)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Defeater {
    pub condition: Expression,
    pub response: Option<Branch>,
    /// It starts at the word `unless`.
    pub span: Span,
}

/// A condition or a number: which one depends on what its names turn out to be.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExpressionKind {
    Truth(bool),
    /// Digits, perhaps with points and commas.
    Number,
    /// The span of the name alone. If it is written in braces, the expression's takes them in.
    Name(Span),
    Parenthesised(Box<Expression>),
    Not(Box<Expression>),
    Negative(Box<Expression>),
    /// `abs(…)`, with what stands between its brackets.
    Abs(Box<Expression>),
    /// `E happened …`.
    Happened(Box<LookBack>),
    /// `count of E …`.
    Count(Box<LookBack>),
    /// Two or more operands, joined by operators of one level.
    Chain(Level, Box<Expression>, Vec<Link>),
}

/// An event in the past, and the length after `in the last`.
#[derive(Clone, Debug)]
pub(crate) struct LookBack {
    pub event: Span,
    pub within: Option<Duration>,
}

impl Expression {
    pub fn without_parentheses(&self) -> &Expression {
        let mut expression = self;
        while let ExpressionKind::Parenthesised(inner) = &expression.kind {
            expression = inner;
        }
        expression
    }
}

/// An operator and the operand to its right.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub operator: Operator,
    pub operator_span: Span,
    pub operand: Expression,
}

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Logic,
    Comparison,
    Sum,
    Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Or,
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    Plus,
    Minus,
    Times,
}

impl Operator {
    pub fn level(self) -> Level {
        match self {
            Operator::And | Operator::Or => Level::Logic,
            Operator::Plus | Operator::Minus => Level::Sum,
            Operator::Times => Level::Product,
            _ => Level::Comparison,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    /// The word that tells the kind: `witness`, `imply`, `when` and so on.
    pub keyword: Span,
    pub kind: RelationKind,
}

#[derive(Clone, Debug)]
pub(crate) enum RelationKind {
    Events(EventRelation, Span, Span),
    Measures(MeasureRelation, Expression, Expression),
    Invariant(Expression),
    Mixed(MixedRelation, Span, Expression),
    HoldsUntil { start: Trigger, condition: Expression, end: Option<Trigger> },
    HoldsFor { start: Trigger, condition: Expression, duration: Duration },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventRelation {
    Witness,
    Equal,
    MutualExclusive,
    HappenBefore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MeasureRelation {
    Imply,
    Iff,
    MutualExclusive,
    Opposite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MixedRelation {
    Includes,
    Forbid,
    Causation,
}
