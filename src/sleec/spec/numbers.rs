//! Types decimals and absolute values where they are compared, and where they give a duration.

use super::arithmetic::Bounded;
use super::literal::too_large;
use super::scope::{Scope, Type};
use super::{CalendarUnits, Measure, MeasureId, MeasureKind, Number};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::sleec::syntax::tokens::code_tokens;

/// The most absolute values in one comparison. Each doubles the translation.
const MAX_ABSOLUTE_VALUES: usize = 6;

impl Scope<'_> {
    /// A measure that is declared `numeric` or `decimal`.
    pub fn measured(&self, id: MeasureId) -> Bounded {
        if self.is_decimal(id) { Bounded::decimal_measure(id) } else { Bounded::measure(id) }
    }

    fn is_decimal(&self, id: MeasureId) -> bool {
        self.measure_at(id).1 == Type::Decimal || self.read_as_decimal.contains_key(&id)
    }

    /// The two sides of the comparison at `span`, with equal places.
    pub fn comparable(&mut self, sides: [Bounded; 2], span: Span) -> Option<(Number, Number)> {
        if sides.iter().map(|it| it.number.count_abs()).sum::<usize>() > MAX_ABSOLUTE_VALUES {
            let message =
                format!("this comparison has more `abs` than the limit of {MAX_ABSOLUTE_VALUES}");
            let error = Diagnostic::new(Code::LimitExceeded, span, message);
            return self.fail(error.with_help("define a measure for a part of it"));
        }
        let places = sides[0].places.max(sides[1].places);
        if places > 0 {
            self.find_fractional_measures(&sides, span);
        }
        let [left, right] = sides.map(|side| side.with_places(places).map(|it| it.number));
        left.zip(right).or_else(|| self.fail(overflow(span, true)))
    }

    /// Notes each numeric measure that is compared with a fraction, as in `n > 0.5` or
    /// `abs(n - m) < 0.5`. A fraction as a factor, or a decimal measure, says nothing of the kind:
    /// `pills * 0.5 > dose` makes good sense with whole pills. So this never spreads from one
    /// measure to the next, and declaring one `decimal` changes the reading of no other.
    fn find_fractional_measures(&mut self, sides: &[Bounded; 2], span: Span) {
        let mut terms = Vec::new();
        sides.iter().for_each(|side| add_terms(&side.number, &mut terms));
        if !terms.iter().any(|it| is_fraction(it)) {
            return;
        }
        for term in terms {
            if let &Number::Measure(id) = term
                && !self.is_decimal(id)
            {
                self.read_as_decimal.insert(id, span);
            }
        }
    }

    /// Gives those measures their kind, each with a warning.
    pub fn make_decimal(&mut self, measures: &mut [Measure]) {
        for (id, &comparison) in &self.read_as_decimal {
            let Measure { item, kind, .. } = &mut measures[id.index()];
            *kind = MeasureKind::Decimal;
            let rest = Span { start: item.name_span.end, ..item.span };
            let mut words = code_tokens(self.source.text(), rest).map(|token| token.span);
            let word = words.find(|&it| self.source.slice(it).eq_ignore_ascii_case("numeric"));
            let word = word.unwrap_or(rest);
            let message = format!(
                "{} is compared with a fraction, so it is read as `decimal`",
                quote(&item.name)
            );
            let warning = Diagnostic::new(Code::ReadAsDecimal, word, message)
                .with_related(comparison, "compared here")
                .with_help(
                    "write `decimal`; if it is a whole number, compare it with whole numbers",
                );
            self.diagnostics.push(warning.with_replacement(word, "decimal"));
        }
    }

    /// Remembers the duration at `span`, if its unit is months or years.
    pub fn note_calendar_unit(&mut self, unit: Span, span: Span) {
        let units = CalendarUnits::of(self.source.slice(unit));
        if units != CalendarUnits::default() {
            self.calendar_durations.insert(span, units);
        }
    }

    /// The duration at `span` in seconds, if it is sure to be a whole number of them.
    pub fn in_seconds(&mut self, amount: Bounded, unit: i64, span: Span) -> Option<Number> {
        let invalid = |message: String| Diagnostic::new(Code::InvalidDuration, span, message);
        if amount.number.count_abs() > 0 {
            let help = "give each sign its own limit, as in \
                        `B within x minutes unless x < 0 then B within -x minutes`";
            return self.fail(invalid("a length of time cannot use `abs`".into()).with_help(help));
        }
        if amount.places == 0 {
            return amount.times(unit).map(|it| it.number).or_else(|| self.fail(too_large(span)));
        }
        let mut read = Vec::new();
        amount.number.add_measures(&mut read);
        if let Some(id) = read.into_iter().find(|&id| self.is_decimal(id)) {
            let name = quote(self.measure_at(id).0);
            let error =
                invalid(format!("{name} is a decimal, but time is counted in whole seconds"));
            return self.fail(match self.read_as_decimal.get(&id) {
                Some(&comparison) => error
                    .with_related(comparison, "this fraction makes it one")
                    .with_help("compare it with whole numbers only, in a smaller unit if need be"),
                None => error.with_help(
                    "give the time by a `numeric` measure that counts a small enough unit, as in \
                     `within delay seconds`",
                ),
            });
        }
        if amount.clone().times(unit).is_none() {
            return self.fail(overflow(span, true));
        }
        let seconds = Bounded::whole_multiple(&amount.number, unit.into());
        seconds.map(|it| it.number).or_else(|| {
            let message = format!("{} may not make a whole number of seconds", self.quote(span));
            let help = "time is counted in whole seconds: round it up or down";
            self.fail(invalid(message).with_help(help))
        })
    }
}

/// The error for arithmetic whose result may not fit.
pub(super) fn overflow(span: Span, has_decimals: bool) -> Diagnostic {
    if !has_decimals {
        return too_large(span);
    }
    let message = "this needs more than the limit of 18 digits, with its decimal places";
    Diagnostic::new(Code::LimitExceeded, span, message).with_help(
        "use smaller numbers or fewer factors: each decimal measure in a product takes 6 places",
    )
}

fn is_fraction(number: &Number) -> bool {
    number.as_fixed_point().is_some_and(|it| it.as_whole().is_none())
}

/// The parts that are added up in a number, through signs, absolute values and whole multiples.
fn add_terms<'n>(number: &'n Number, terms: &mut Vec<&'n Number>) {
    match number {
        Number::Sum(parts) => parts.iter().for_each(|part| add_terms(part, terms)),
        Number::Abs(inner) => add_terms(inner, terms),
        Number::Product(parts) => match &parts[..] {
            [factor, inner] if factor.as_fixed_point().is_some() && !is_fraction(factor) => {
                add_terms(inner, terms);
            }
            _ => terms.push(number),
        },
        _ => terms.push(number),
    }
}
