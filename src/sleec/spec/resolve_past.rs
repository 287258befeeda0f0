//! Resolves and types what reads the past: states, `happened`, counts and `becomes true`.

use std::sync::Arc;

use itertools::Itertools;

use super::resolve::{all, optional};
use super::scope::{Scope, Wanted};
use super::{
    Comparison, Condition, ConditionKind, EventRef, Fluent, Item, LookBack, MOST_COUNTED, Past,
};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::sleec::syntax::tree::{self, Expression, ExpressionKind, Level};

impl Scope<'_> {
    /// Defines a state, and gives it unless it is a repetition or has an error.
    pub fn define_fluent(&mut self, item: Item, written: &tree::Fluent) -> Option<Arc<Fluent>> {
        let [from, until] = [&written.from, &written.until]
            .map(|events| all(events.iter().map(|&event| self.event(event, Wanted::Event))));
        let is_initially_true = written.initially.is_some_and(|(value, _)| value);
        let fluent = from
            .zip(until)
            .map(|(from, until)| Arc::new(Fluent { item, from, until, is_initially_true }));
        let first = self.fluents.get_mut(&self.name(written.name))?;
        if first.span == written.name {
            first.value.clone_from(&fluent);
            return fluent;
        }
        let (first, agrees) = (first.span, say_the_same(first.value.as_ref()?, fluent.as_ref()?));
        self.check_unique(written.name, Some((first, agrees)));
        None
    }

    #[inline(never)]
    pub fn look_back(&mut self, written: &tree::LookBack) -> Option<Box<LookBack>> {
        let event = self.event(written.event, Wanted::Event);
        let within = optional(&written.within, |it| self.duration(it));
        Some(Box::new(LookBack { event: event?, within: within? }))
    }

    /// The condition under which `at most N E within d` forbids its `event`.
    pub fn quota(&mut self, quota: &tree::Quota, event: Option<EventRef>) -> Option<Condition> {
        let (most, within) = (self.bound_of_count(&quota.most), self.duration(&quota.within));
        let counted = Box::new(LookBack { event: event?, within: Some(within?) });
        let kind = ConditionKind::Past(Past::Count(counted, Comparison::AtLeast, most?));
        Some(Condition { kind, span: quota.span })
    }

    /// `count of … comparison bound`.
    #[inline(never)]
    pub fn compare_count(
        &mut self,
        counted: &tree::LookBack,
        comparison: Comparison,
        bound: &Expression,
    ) -> Option<ConditionKind> {
        let (counted, bound) = (self.look_back(counted), self.bound_of_count(bound));
        Some(ConditionKind::Past(Past::Count(counted?, comparison, bound?)))
    }

    fn bound_of_count(&mut self, bound: &Expression) -> Option<i64> {
        let number = self.number(bound)?.number;
        let Some(value) = number.as_fixed_point().and_then(|it| it.as_whole()) else {
            return self.misplaced_count(bound.span);
        };
        let (code, message, help) = match value {
            0..=MOST_COUNTED => return Some(value),
            ..0 => (Code::InvalidNumber, "a count is never negative".to_owned(), "use 0 or more"),
            _ => (
                Code::LimitExceeded,
                format!("this is above the limit of {MOST_COUNTED} for a count"),
                "count over a shorter time, or define a `numeric` measure that keeps the count",
            ),
        };
        self.fail(Diagnostic::new(code, bound.span, message).with_help(help))
    }

    #[inline(never)]
    pub fn misplaced_count<T>(&mut self, span: Span) -> Option<T> {
        let message = "a count can be compared only with a whole constant";
        self.fail(Diagnostic::new(Code::TypeMismatch, span, message).with_help(
            "write `count of Remind in the last 1 hour >= 3`; for more, define a `numeric` measure",
        ))
    }

    /// The condition of the trigger `written becomes true`, which stands at `span`.
    pub fn rise(&mut self, written: &Expression, span: Span) -> Option<Condition> {
        let first = match &written.kind {
            ExpressionKind::Chain(Level::Logic, first, _) => first,
            _ => written,
        };
        if let ExpressionKind::Name(name) = first.kind
            && self.is_only_an_event(name)
        {
            let message = "a trigger is an event or a condition that becomes true, not both";
            let error = Diagnostic::new(Code::InvalidTrigger, span, message);
            let error = error.with_related(name, "this is an event");
            return self.fail(error.with_help("leave out `becomes true`, or the event"));
        }
        let kind = ConditionKind::Past(Past::Rises(Box::new(self.condition(written)?)));
        Some(Condition { kind, span })
    }
}

fn say_the_same(one: &Fluent, other: &Fluent) -> bool {
    let set = |events: &[EventRef]| events.iter().map(|it| it.id).sorted().dedup().collect_vec();
    let meaning = |it: &Fluent| (set(&it.from), set(&it.until), it.is_initially_true);
    meaning(one) == meaning(other)
}
