//! The data of a specification. A `Spec` is only ever built if it is well typed.

use std::ops::Index;
use std::sync::Arc;

use super::{Allow, Fluent, Group, Obstacle, Past, Priority, Reading};
use crate::base::ids::index_type;
use crate::base::source::{Source, Span};
use crate::sleec::obligation::{Node, Norm};
pub(crate) use crate::sleec::syntax::tree::Actor;

index_type!(EventId);
index_type!(MeasureId);
index_type!(RuleId);
index_type!(RelationId);

#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub source: Source,
    pub events: Vec<Event>,
    pub measures: Vec<Measure>,
    pub fluents: Vec<Arc<Fluent>>,
    pub rules: Vec<Rule>,
    pub groups: Vec<Group>,
    /// [`Spec::settle_priorities`] turns them into the obstacles of each duty.
    pub priorities: Vec<Priority>,
    pub concerns: Vec<Behaviour>,
    pub purposes: Vec<Behaviour>,
    pub relations: Vec<Relation>,
    /// In the order of their items.
    pub allows: Vec<Allow>,
    /// The sources and owners of each item that has any, in the order of the items.
    pub attributions: Vec<super::Attribution>,
    /// The reading that the caller or a comment chose, if any. The limits already follow it.
    pub chosen_reading: Option<Reading>,
    /// The durations in months or years, in file order.
    pub calendar_durations: Vec<(Span, super::CalendarUnits)>,
}

/// The name and place of a definition, rule, concern or purpose.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// In Unicode normal form C.
    pub name: String,
    pub name_span: Span,
    /// The whole item, from its first word to its last.
    pub span: Span,
    /// The line of the name.
    pub line: usize,
    /// The comments that stand directly above the item, on lines of their own, with their markers.
    pub comment: Option<Span>,
    pub attribution: super::Attribution,
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub item: Item,
    pub actor: Option<Actor>,
}

#[derive(Clone, Debug)]
pub(crate) struct Measure {
    pub item: Item,
    pub kind: MeasureKind,
    pub actor: Option<Actor>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MeasureKind {
    Boolean,
    Numeric,
    /// Its value in a state is a whole number of millionths.
    Decimal,
    /// The levels in order. A level's value is its position, from 0.
    Scale(Vec<String>),
}

/// A mention of an event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventRef {
    pub id: EventId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub item: Item,
    pub trigger: Trigger,
    /// As it is written. `never E when c` is held as `when E and c then not E`, which the same
    /// traces obey.
    pub response: Response,
    pub if_overridden: Option<Box<IfOverridden>>,
    /// What those two mean.
    pub norm: Norm,
}

/// `if overridden then response`.
#[derive(Clone, Debug)]
pub(crate) struct IfOverridden {
    pub response: Response,
    /// From the word `if` to the end of the response.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Trigger {
    /// `None` for `c becomes true`, whose condition is a [`Past::Rises`].
    pub event: Option<EventRef>,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug)]
pub(crate) enum Response {
    Duty(Duty),
    /// `X else Y else …`: two or more ways, any of which will do.
    Choice(Vec<Response>),
    /// `X unless …`, with one or more defeaters. The last one that holds decides.
    Defeasible {
        default: Box<Response>,
        defeaters: Vec<Defeater>,
    },
}

/// A demand or a prohibition, with its `otherwise`.
#[derive(Clone, Debug)]
pub(crate) struct Duty {
    pub kind: DutyKind,
    pub event: EventRef,
    /// The event, with the `not` of a prohibition.
    pub head: Span,
    pub limit: Limit,
    /// From the start of the response on, this event ends a prohibition or cancels a demand. The
    /// span starts at the word `until`.
    pub until: Option<EventRef>,
    pub fallback: Option<Box<Response>>,
    /// What higher rules may have in force that excuses it. Empty until priorities are settled, and
    /// always for a duty with a fallback.
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum DutyKind {
    Demand,
    Prohibition,
}

#[derive(Clone, Debug)]
pub(crate) enum Limit {
    /// No limit was written: the instant at which the response starts.
    Now,
    /// The span starts at the word `within`.
    Within { from: Option<Duration>, to: Duration, span: Span },
    /// If the word is only implied, the span is that of what implies it.
    Eventually(Span),
    /// Only for a demand, which each occurrence then renews. The span starts at the word `every`.
    Every { period: Duration, span: Span },
}

#[derive(Clone, Debug)]
pub(crate) struct Duration {
    /// Already multiplied by the unit. A constant is never negative.
    pub seconds: Number,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Defeater<R = Response> {
    pub condition: Condition,
    pub response: Option<R>,
    /// From the word `unless` to the end of the response.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub kind: ConditionKind,
    /// Without parentheses that enclose the whole condition; with the braces of `{measure}`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ConditionKind {
    Constant(bool),
    /// A Boolean measure.
    Measure(MeasureId),
    Not(Box<Condition>),
    /// A chain of `and`s, however long, is one node.
    All(Vec<Condition>),
    Any(Vec<Condition>),
    /// Numbers, or scale measures and levels by their positions.
    Compare(Number, Comparison, Number),
    /// `p = q` on conditions. `p <> q` is its negation.
    Same(Box<Condition>, Box<Condition>),
    Past(Past),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// An integer expression. A part without measures is folded into one constant.
///
/// With every measure taken as 1 and every sign as plus, the value fits an `i64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Constant(i64),
    /// A constant in a comparison of decimals. As an integer it is its units: the sides are
    /// [scaled](super::arithmetic) to equal places. No duration has one.
    Decimal(super::FixedPoint),
    /// A numeric, decimal or scale measure.
    Measure(MeasureId),
    Sum(Vec<Number>),
    /// Also a negation, as a product with -1.
    Product(Vec<Number>),
    /// The absolute value. No duration has one.
    Abs(Box<Number>),
}

/// A concern or a purpose.
#[derive(Clone, Debug)]
pub(crate) struct Behaviour {
    pub item: Item,
    /// The fact and then each `meanwhile`, all of which a trace must show.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub trigger: Trigger,
    pub responses: Vec<Response>,
    /// What each of those means.
    pub parts: Vec<Node>,
}

/// One state, described by an event that it has and by conditions, each with its truth there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment<'s> {
    pub event: Option<EventId>,
    pub conditions: Vec<(&'s Condition, bool)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    pub kind: RelationKind,
    pub span: Span,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum RelationKind {
    /// Whenever the first happens, so does the second.
    Witness(EventRef, EventRef),
    Equal(EventRef, EventRef),
    MutualExclusive(EventRef, EventRef),
    /// Each second event has a strictly earlier first one.
    HappenBefore(EventRef, EventRef),
    /// Every `measure …` relation, as the condition that holds in each state.
    Invariant(Condition),
    /// `includes`, and `forbid` with its condition negated.
    Includes(EventRef, Condition),
    /// Whenever the condition holds, the event happens.
    Causation(EventRef, Condition),
    /// `when start then condition [until end]`.
    HoldsUntil {
        start: Trigger,
        condition: Condition,
        end: Option<Trigger>,
    },
    /// `when start then condition for duration`.
    HoldsFor {
        start: Trigger,
        condition: Condition,
        duration: Duration,
    },
}

macro_rules! tables {
    ($($id:ty => $table:ident, $ids:ident: $entry:ty),*) => {$(
        impl Spec {
            pub fn $ids(&self) -> impl Iterator<Item = $id> + use<> {
                (0..self.$table.len()).map(<$id>::new)
            }
        }

        impl Index<$id> for Spec {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.index()]
            }
        }
    )*};
}

tables!(
    EventId => events, event_ids: Event,
    MeasureId => measures, measure_ids: Measure,
    RuleId => rules, rule_ids: Rule,
    RelationId => relations, relation_ids: Relation
);
