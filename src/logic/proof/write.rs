//! A proof as text.

use std::fmt::Write;

use typed_arena::Arena;

use super::ground::{Atom, Attribute, Literal, Object, Sum, Unknown};
use super::kernel::{Fact, Flaw, Kernel, Lemmas};
use super::{MAGIC, Proof, Step, VERSION};
use crate::logic::fol::{ClassId, End, FieldId, Formula, Int, Printer, Signature};

/// The text of a proof. `claim` is the lines that say what it proves. The kernel works out each
/// step's fact, so only a valid proof can be written.
pub(crate) fn write<L>(
    proof: &Proof<L>,
    signature: &Signature,
    claim: &str,
    name_of: impl Fn(&L) -> String,
    formula_of: impl Fn(&L) -> Formula,
) -> Result<String, Flaw> {
    let (steps, untrimmed) = (proof.steps.len(), proof.untrimmed);
    let mut out =
        format!("{MAGIC} {VERSION}\n{claim}\n# {steps} steps, trimmed from {untrimmed}\n");
    let formulas = Arena::new();
    let mut kernel = Kernel::new(signature, &formulas, Lemmas::Trust);
    let text = Text { signature };
    for (place, step) in proof.steps.iter().enumerate() {
        kernel.apply(step, &formula_of)?;
        _ = write!(out, "{} ", place + 1);
        text.step(&mut out, step, &name_of);
        out.push_str(" : ");
        text.fact(&mut out, &kernel.facts[place]);
        out.push('\n');
    }
    Ok(out)
}

#[derive(Clone, Copy)]
pub(super) struct Text<'t> {
    pub signature: &'t Signature,
}

impl Text<'_> {
    fn step<L>(self, out: &mut String, step: &Step<L>, name_of: impl Fn(&L) -> String) {
        let either = |end: &End, first, last| if *end == End::First { first } else { last };
        _ = match step {
            Step::Input(label) => write!(out, "input {}", name_of(label)),
            Step::Push(premise) => write!(out, "push {}", premise + 1),
            Step::Split(premise, place) => write!(out, "split {} {}", premise + 1, place + 1),
            Step::Name(premise, first) => write!(out, "name {} ?{first}", premise + 1),
            Step::Unfold(premise, name) => write!(out, "unfold {} ?{name}", premise + 1),
            Step::Exists(premise, _) => write!(out, "exists {}", premise + 1),
            Step::Present(premise) => write!(out, "present {}", premise + 1),
            Step::Forall(premise, _) => write!(out, "forall {} ", premise + 1),
            Step::Finite(class, end) => {
                write!(out, "{} {}", either(end, "first", "last"), self.signature[*class].name)
            }
            Step::Latest(_) => write!(out, "latest "),
            Step::Define(_) => write!(out, "define "),
            Step::Peel(premise, ..) => write!(out, "peel {} ", premise + 1),
            Step::Further(premise, _) => write!(out, "further {}", premise + 1),
            Step::Compare(..) => write!(out, "compare "),
            Step::Agree(..) => write!(out, "agree "),
            Step::Bound(_, _, end) => write!(out, "{} ", either(end, "least", "most")),
            Step::Cycle(_) => write!(out, "cycle"),
            Step::Farkas(..) => write!(out, "farkas"),
            Step::Arithmetic(_) => write!(out, "arithmetic"),
            Step::Propagate(..) => write!(out, "propagate"),
        };
        let fresh =
            |out: &mut String, all: &[u32]| all.iter().for_each(|it| _ = write!(out, " ${it}"));
        match step {
            Step::Exists(_, witnesses) | Step::Further(_, witnesses) => fresh(out, witnesses),
            Step::Peel(_, share, rest) => {
                self.object(out, share);
                fresh(out, &[*rest]);
            }
            Step::Compare(first, second, item) => {
                self.object(out, first);
                out.push(' ');
                self.object(out, second);
                fresh(out, item);
            }
            Step::Propagate(_, premises) => {
                premises.iter().for_each(|premise| _ = write!(out, " {}", premise + 1))
            }
            Step::Farkas(_, coefficients) => {
                coefficients.iter().for_each(|coefficient| _ = write!(out, " {coefficient}"))
            }
            Step::Forall(_, object) | Step::Latest(object) | Step::Define(object) => {
                self.object(out, object)
            }
            Step::Bound(object, field, _) => self.field(out, object, *field),
            Step::Agree(from, to, attribute) => {
                self.object(out, from);
                out.push(' ');
                self.object(out, to);
                if let Attribute::Field(field) = attribute {
                    self.field_name(out, to.class, *field);
                }
            }
            _ => {}
        }
    }

    pub fn fact(self, out: &mut String, fact: &Fact) {
        let start = out.len();
        for literal in fact.literals.iter().filter(|literal| !literal.is_false()) {
            out.push_str(if out.len() > start { " | " } else { "" });
            self.literal(out, literal);
        }
        let Some(formula) = fact.formula else {
            return out.push_str(if out.len() > start { "" } else { "false" });
        };
        out.push_str(if out.len() > start { " | " } else { "" });
        let free = |out: &mut String, var, place: u32, is_factor| {
            if let Some((_, object)) = fact.bindings.iter().rfind(|(bound, _)| *bound == var) {
                out.push_str(if is_factor { "(" } else { "" });
                self.sum(out, &object.key[place as usize]);
                out.push_str(if is_factor { ")" } else { "" });
            }
        };
        Printer::new(self.signature, out, &free).formula(formula);
    }

    fn literal(self, out: &mut String, Literal { atom, positive }: &Literal) {
        if !positive && !matches!(atom, Atom::AtMostZero(_)) {
            out.push_str("not ");
        }
        match atom {
            Atom::True => out.push_str("true"),
            Atom::Name(name) => _ = write!(out, "?{name}"),
            Atom::Present(object) => self.object(out, object),
            Atom::Flag(object, field) => self.field(out, object, *field),
            Atom::AtMostZero(sum) => {
                self.terms(out, sum.terms());
                let order = if *positive { "<=" } else { ">" };
                _ = write!(out, " {order} {}", sum.constant().saturating_neg());
            }
        }
    }

    fn object(self, out: &mut String, object: &Object) {
        _ = write!(out, "{}[", self.signature[object.class].name);
        for (place, part) in object.key.iter().enumerate() {
            out.push_str(if place > 0 { ", " } else { "" });
            self.sum(out, part);
        }
        out.push(']');
    }

    fn field(self, out: &mut String, object: &Object, field: FieldId) {
        self.object(out, object);
        self.field_name(out, object.class, field);
    }

    fn field_name(self, out: &mut String, class: ClassId, field: FieldId) {
        _ = write!(out, ".{}", self.signature[class].fields[field.index()].name);
    }

    fn sum(self, out: &mut String, sum: &Sum) {
        self.terms(out, sum.terms());
        _ = match sum.constant() {
            constant if sum.terms().is_empty() => write!(out, "{constant}"),
            0 => Ok(()),
            constant => {
                write!(out, " {} {}", if constant < 0 { '-' } else { '+' }, constant.unsigned_abs())
            }
        };
    }

    fn terms(self, out: &mut String, terms: &[(Unknown, Int)]) {
        for (place, (unknown, coefficient)) in terms.iter().enumerate() {
            out.push_str(match (place, *coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            });
            if coefficient.unsigned_abs() != 1 {
                _ = write!(out, "{} * ", coefficient.unsigned_abs());
            }
            match unknown {
                Unknown::Witness(witness) => _ = write!(out, "${witness}"),
                Unknown::Field(object, field) => self.field(out, object, *field),
                Unknown::Product(factors) => {
                    out.push_str("((");
                    self.sum(out, &factors.0);
                    out.push_str(") * (");
                    self.sum(out, &factors.1);
                    out.push_str("))");
                }
            }
        }
    }
}
