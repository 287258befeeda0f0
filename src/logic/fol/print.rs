//! The text form of terms and formulas.

use std::fmt::Write;

use super::{ClassId, FieldId, Formula, Lookup, Order, Signature, Term, Var};

/// Appends formulas to a text.
pub(crate) struct Printer<'p> {
    signature: &'p Signature,
    out: &'p mut String,
    /// Writes a key of a variable that the formula does not bind, bracketed if asked to be.
    free: &'p dyn Fn(&mut String, Var, u32, bool),
    bound: Vec<(Var, ClassId)>,
}

impl<'p> Printer<'p> {
    pub fn new(
        signature: &'p Signature,
        out: &'p mut String,
        free: &'p dyn Fn(&mut String, Var, u32, bool),
    ) -> Self {
        Printer { signature, out, free, bound: Vec::new() }
    }

    pub fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Constant(value) => self.put(if *value { "true" } else { "false" }),
            Formula::Present(lookup, _) => self.lookup(lookup),
            Formula::Flag(lookup, field, _) => self.field(lookup, *field),
            Formula::Compare(sides, order, _) => {
                self.term(&sides.0, false);
                self.put(match order {
                    Order::Less => " < ",
                    Order::AtMost => " <= ",
                    Order::Equal => " = ",
                });
                self.term(&sides.1, false);
            }
            Formula::Not(inner) => {
                self.put("not ");
                let is_plain = matches!(**inner, Formula::Present(..) | Formula::Flag(..));
                self.bracketed(!is_plain, |printer| printer.formula(inner));
            }
            Formula::And(parts) => self.joined(parts, " and ", Self::operand),
            Formula::Or(parts) => self.joined(parts, " or ", Self::operand),
            Formula::Exists(quantified) | Formula::Forall(quantified) => {
                let word = if matches!(formula, Formula::Exists(_)) { "exists" } else { "forall" };
                let class = &self.signature[quantified.class].name;
                _ = write!(self.out, "{word} x{}: {class}. ", quantified.var.index());
                self.bound.push((quantified.var, quantified.class));
                self.formula(&quantified.body);
                self.bound.pop();
            }
        }
    }

    /// A formula as a part of a conjunction or a disjunction.
    fn operand(&mut self, formula: &Formula) {
        let is_compound = matches!(
            formula,
            Formula::And(_) | Formula::Or(_) | Formula::Exists(_) | Formula::Forall(_)
        );
        self.bracketed(is_compound, |printer| printer.formula(formula));
    }

    fn term(&mut self, term: &Term, is_factor: bool) {
        match term {
            Term::Constant(value) => _ = write!(self.out, "{value}"),
            Term::Key(var, place) => match self.bound.iter().rfind(|(bound, _)| bound == var) {
                Some(&(_, class)) => {
                    let key = &self.signature[class].keys[*place as usize];
                    _ = write!(self.out, "x{}.{key}", var.index());
                }
                None => (self.free)(self.out, *var, *place, is_factor),
            },
            Term::Field(lookup, field) => self.field(lookup, *field),
            Term::Sum(parts) => self.bracketed(is_factor, |printer| {
                printer.joined(parts, " + ", |printer, part| printer.term(part, false));
            }),
            Term::Product(parts) => {
                self.joined(parts, " * ", |printer, part| printer.term(part, true))
            }
        }
    }

    fn lookup(&mut self, lookup: &Lookup) {
        _ = write!(self.out, "{}[", self.signature[lookup.class].name);
        self.joined(&lookup.key, ", ", |printer, part| printer.term(part, false));
        self.put("]");
    }

    fn field(&mut self, lookup: &Lookup, field: FieldId) {
        self.lookup(lookup);
        _ = write!(self.out, ".{}", self.signature[lookup.class].fields[field.index()].name);
    }

    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn bracketed(&mut self, is_needed: bool, inside: impl FnOnce(&mut Self)) {
        self.put(if is_needed { "(" } else { "" });
        inside(self);
        self.put(if is_needed { ")" } else { "" });
    }

    fn joined<T>(&mut self, parts: &[T], separator: &str, print: impl Fn(&mut Self, &T)) {
        for (place, part) in parts.iter().enumerate() {
            self.put(if place > 0 { separator } else { "" });
            print(self, part);
        }
    }
}
