//! Time limits, which a conversion rewrites where the other tool has another reading than the file.

use super::dialect::{Construct, Dialect};
use super::printer::Printer;
use crate::sleec::spec::{self, DutyKind, Reading};
use crate::sleec::syntax::tree::{Duration, Duty, Limit};

impl Printer<'_> {
    pub fn limit(&mut self, duty: &Duty) {
        match &duty.limit {
            None => self.unwritten_limit(duty, self.target.reading),
            Some(Limit::Within { from, to, span }) => {
                self.may_wrap();
                if let Some(from) = from {
                    self.target.needs(Construct::Window, *span);
                    self.duration(from);
                }
                self.end_of_window(duty, to);
                self.copy_to(span.end);
            }
            Some(Limit::Immediately(span)) if self.converts() => {
                self.unwritten_limit(duty, Reading::Legos);
                self.drop_to(span.end);
            }
            Some(Limit::Immediately(span)) => {
                self.may_wrap();
                self.copy_to(span.end);
            }
            Some(Limit::Every { period, span }) => {
                if !self.refuses(Construct::Every, *span) {
                    self.may_wrap();
                    self.duration(period);
                }
            }
            // In SLEEC-TK, a demand says this by having no limit.
            Some(Limit::Eventually(span)) if self.is(Dialect::Tk) && duty.not.is_none() => {
                self.drop_to(span.end);
            }
            Some(Limit::Eventually(span)) => {
                self.may_wrap();
                self.target.needs(Construct::EndlessProhibition, *span);
                self.copy_to(span.end);
            }
        }
    }

    /// Says in the dialect what a duty with no limit means in `reading`.
    fn unwritten_limit(&mut self, duty: &Duty, reading: Reading) {
        let limit = match (self.target.dialect, reading, duty.not) {
            (Some(Dialect::Tk), _, Some(_)) => "within 1 seconds",
            (Some(Dialect::Tk), Reading::Legos, None) => "within 0 seconds",
            (Some(Dialect::Legos), Reading::Tk, None) => "eventually",
            _ => return,
        };
        self.may_wrap();
        self.insert(limit);
    }

    fn end_of_window(&mut self, duty: &Duty, end: &Duration) {
        let Some(wanted) = self.target.dialect.map(Dialect::reading) else {
            return self.duration(end);
        };
        let kind = if duty.not.is_some() { DutyKind::Prohibition } else { DutyKind::Demand };
        let last = self.target.limit_of(duty).and_then(spec::Limit::last_second);
        let length = last.map(|last| wanted.length_to_write(kind, last));
        if length.is_some_and(|seconds| seconds > i32::MAX.into()) {
            self.target.needs(Construct::LongTime, end.span());
        }
        if kind == DutyKind::Demand || wanted == self.target.reading {
            return self.duration(end);
        }
        let Some(seconds) = length else {
            self.target.needs(Construct::UnfixedTkProhibition, end.span());
            return self.duration(end);
        };
        self.copy_to(end.amount.span.start);
        self.drop_to(end.unit.start);
        let (count, unit) = spec::in_largest_unit(seconds);
        self.insert(count.to_string());
        self.replace(end.unit, unit);
    }

    /// Refuses an `otherwise` that the other tool lacks, or would start at another time.
    pub fn check_fallback(&mut self, duty: &Duty) {
        let Some(fallback) = &duty.fallback else { return };
        let construct = match (duty.not, &duty.limit) {
            (Some(_), None | Some(Limit::Immediately(_))) => Construct::FallbackOfProhibition,
            (Some(_), Some(_)) => Construct::FallbackOfLastingProhibition,
            // A file in SLEEC-TK's reading was written for what that tool does at the deadline.
            (None, Some(Limit::Within { .. })) if self.target.reading == Reading::Tk => return,
            (None, Some(Limit::Within { .. })) => Construct::FallbackAtDeadline,
            (None, _) => Construct::FallbackWithoutDeadline,
        };
        self.target.needs(construct, fallback.span());
    }
}
