//! Conditions, numbers and lengths of time.

use super::dialect::{Construct, Dialect};
use super::printer::Printer;
use crate::base::source::Span;
use crate::sleec::spec::seconds;
use crate::sleec::syntax::tree::{
    Duration, Expression, ExpressionKind, Level, Link, LookBack, Operator,
};
use crate::sleec::syntax::words::UNITS;

/// A longer run of `and`s or of `or`s is bracketed in halves, so that it does not nest deeply.
const LONGEST_CHAIN_FROM_THE_LEFT: usize = 16;

const DAY: i64 = 86_400;

/// A number such as `2.0` with its sign, and without its decimal places.
pub(super) fn whole_number(digits: &str, negative: bool) -> String {
    let whole = digits.split_once('.').map_or(digits, |(whole, _)| whole);
    format!("{}{whole}", if negative { "-" } else { "" })
}

impl Printer<'_> {
    pub fn expression(&mut self, expression: &Expression) {
        let (span, is_legos) = (expression.span, self.is(Dialect::Legos));
        self.copy_to(span.start);
        match &expression.kind {
            ExpressionKind::Truth(_) => self.target.needs(Construct::Truth, span),
            ExpressionKind::Number => self.number(span, false),
            ExpressionKind::Name(name) => self.mention(*name, span),
            ExpressionKind::Parenthesised(inner) if is_legos => {
                self.drop_to(inner.span.start);
                self.expression(inner);
                self.drop_to(span.end);
            }
            ExpressionKind::Parenthesised(inner) => self.expression(inner),
            ExpressionKind::Not(inner) => self.bracketed(is_legos, |it| it.operand(inner)),
            ExpressionKind::Negative(inner) => self.negative(inner, span),
            ExpressionKind::Abs(inner) => {
                self.copy_to(span.start + "abs".len() as u32);
                self.no_space();
                self.expression(inner);
            }
            ExpressionKind::Happened(past) => self.look_back(Construct::Happened, past, span),
            ExpressionKind::Count(past) => self.look_back(Construct::Count, past, span),
            ExpressionKind::Chain(Level::Comparison, ..)
                if self.rewrites_comparison(expression) => {}
            ExpressionKind::Chain(level, first, links) => self.chain(*level, first, links, span),
        }
        self.copy_to(span.end);
    }

    fn look_back(&mut self, construct: Construct, past: &LookBack, span: Span) {
        if !self.refuses(construct, span) {
            self.name(past.event);
            past.within.iter().for_each(|length| self.duration(length));
        }
    }

    pub fn bracketed(&mut self, is_needed: bool, print: impl FnOnce(&mut Self)) {
        if is_needed {
            self.insert("(");
        }
        print(self);
        if is_needed {
            self.insert(")");
        }
    }

    /// What follows `not` or a comparison, where SLEEC-TK allows no bare `not`.
    fn operand(&mut self, operand: &Expression) {
        self.copy_to(operand.span.start);
        let is_bare_not = matches!(operand.kind, ExpressionKind::Not(_));
        self.bracketed(is_bare_not && self.is(Dialect::Tk), |it| it.expression(operand));
    }

    fn mention(&mut self, name: Span, with_braces: Span) {
        if !self.converts() {
            return self.name(name);
        }
        self.target.check_mention(name);
        let needs_braces = self.is(Dialect::Legos) && self.target.is_measure(name);
        self.drop_to(name.start);
        if needs_braces {
            self.insert("{");
        }
        self.name(name);
        if needs_braces {
            self.insert("}");
        }
        self.drop_to(with_braces.end);
    }

    /// A whole number, with a sign that the caller has dropped if `negative`.
    pub fn number(&mut self, digits: Span, negative: bool) {
        if !self.converts() {
            return self.verbatim(digits);
        }
        let whole = whole_number(self.source.slice(digits), negative);
        if negative {
            self.target.needs(Construct::NegativeNumber, digits);
        }
        self.target.check_size(&whole, digits);
        self.replace(digits, whole);
    }

    fn negative(&mut self, inner: &Expression, span: Span) {
        if !self.converts() {
            self.copy_to(inner.span.start);
            self.no_space();
            return self.expression(inner);
        }
        self.drop_to(inner.span.start);
        if let ExpressionKind::Number = inner.kind {
            return self.number(inner.span, true);
        }
        self.target.needs(Construct::Arithmetic, span);
        self.bracketed(true, |it| {
            it.insert("-1 *");
            it.expression(inner);
        });
    }

    fn chain(&mut self, level: Level, first: &Expression, links: &[Link], span: Span) {
        if level > Level::Comparison {
            self.target.needs(Construct::Arithmetic, span);
        } else if level == Level::Comparison && self.target.is_condition(first) {
            self.target.needs(Construct::ComparedConditions, span);
        } else if level == Level::Comparison && self.converts() {
            let (link, sides) = (&links[0], [first, &links[0].operand]);
            if let [ExpressionKind::Name(left), ExpressionKind::Name(right)] =
                sides.map(|side| &side.without_parentheses().kind)
                && self.target.check_scale_comparison([*left, *right])
                && link.operator == Operator::AtLeast
                && self.is(Dialect::Tk)
            {
                // On a scale, SLEEC-TK takes `>=` as `>`, so the comparison is turned round.
                self.replace_name(first, *left, *right);
                self.replace(link.operator_span, "<=");
                return self.replace_name(&link.operand, *right, *left);
            }
        }
        if !self.is(Dialect::Legos) {
            self.expression(first);
            return links.iter().for_each(|link| self.link(link));
        }
        let is_uniform = links.iter().all(|link| link.operator == links[0].operator);
        if level == Level::Logic && is_uniform && links.len() > LONGEST_CHAIN_FROM_THE_LEFT {
            return self.in_halves(first, links);
        }
        links.iter().for_each(|_| self.insert("("));
        self.expression(first);
        for link in links {
            self.link(link);
            self.insert(")");
        }
    }

    /// Prints an operand that is just the name `own`, with the name `other` in its place.
    fn replace_name(&mut self, operand: &Expression, own: Span, other: Span) {
        let with_braces = operand.without_parentheses().span;
        self.copy_to(with_braces.start);
        self.drop_to(own.start);
        self.replace(own, self.target.name(other));
        self.drop_to(with_braces.end);
        self.copy_to(operand.span.end);
    }

    fn in_halves(&mut self, first: &Expression, links: &[Link]) {
        let (left, [middle, right @ ..]) = links.split_at(links.len() / 2) else {
            return self.expression(first);
        };
        self.copy_to(first.span.start);
        self.bracketed(true, |it| {
            it.in_halves(first, left);
            it.operator(middle);
            it.in_halves(&middle.operand, right);
        });
    }

    fn link(&mut self, link: &Link) {
        self.operator(link);
        match link.operator.level() {
            Level::Logic => self.expression(&link.operand),
            _ => self.operand(&link.operand),
        }
    }

    fn operator(&mut self, link: &Link) {
        let usual = match link.operator {
            Operator::And => "and",
            Operator::Or => "or",
            Operator::Less => "<",
            Operator::AtMost => "<=",
            Operator::Equal => "=",
            Operator::Unequal => "<>",
            Operator::AtLeast => ">=",
            Operator::Greater => ">",
            Operator::Plus => "+",
            Operator::Minus => "-",
            Operator::Times => "*",
        };
        let is_word = link.operator.level() == Level::Logic;
        if is_word {
            self.may_wrap();
        }
        match is_word || self.converts() {
            true => self.replace(link.operator_span, usual),
            false => self.verbatim(link.operator_span),
        }
    }

    pub fn duration(&mut self, duration: &Duration) {
        let &Duration { ref amount, unit, unit_seconds } = duration;
        if !self.converts() {
            self.expression(amount);
            return self.replace(unit, self.source.slice(unit).to_ascii_lowercase());
        }
        let bare = amount.without_parentheses();
        let (mut length, days) = (unit_seconds.min(DAY), unit_seconds / DAY);
        // SLEEC-TK cannot multiply a constant by the days of a month or a year.
        if !matches!(bare.kind, ExpressionKind::Number)
            && (self.has_abs_or_fraction(bare) || days > 7 && self.is(Dialect::Tk))
        {
            return self.rewrite_duration(duration);
        }
        self.copy_to(amount.span.start);
        self.drop_to(bare.span.start);
        if let ExpressionKind::Number = bare.kind {
            let total = seconds(self.source.slice(bare.span), unit_seconds, bare.span);
            let total = total.expect("the file has no errors");
            let lengths = UNITS.iter().map(|&(_, length)| length);
            length = lengths.filter(|&it| it <= length && total % it == 0).max().unwrap_or(1);
            let count = (total / length).to_string();
            self.target.check_size(&count, bare.span);
            self.replace(bare.span, count);
        } else {
            if matches!(bare.kind, ExpressionKind::Name(name) if self.target.is_measure(name)) {
                self.target.needs(Construct::MeasuredDeadline, bare.span);
            }
            self.bracketed(days > 1, |it| {
                it.expression(bare);
                if days > 1 {
                    it.target.needs(Construct::NamedWeeks, duration.span());
                    it.insert(format!("* {days}"));
                }
            });
        }
        self.drop_to(amount.span.end);
        let (spellings, _) = UNITS.iter().find(|unit| unit.1 == length).expect("it is a unit's");
        self.replace(unit, spellings[0]);
    }
}
