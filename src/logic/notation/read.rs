//! From a text to its classes and statements.

use rustc_hash::FxHashMap;

use super::expression::Reader;
use super::syntax::{self, Node, Read, Rule, name, number, part, parts, span, spelled};
use super::{Problem, Statement};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics, quote};
use crate::base::source::Span;
use crate::base::suggest::Suggester;
use crate::logic::fol::{Class, Field, Formula, Int, Sort};

/// `x.field` stands for a lookup by every key, so this bounds how much a formula can grow.
const MOST_KEYS: usize = 32;

/// Names of one kind, each with the place of its declaration among the others and in the text.
#[derive(Default)]
pub(super) struct Names {
    places: FxHashMap<String, usize>,
    declared: Vec<(String, Span)>,
}

impl Names {
    fn declare(&mut self, node: &Node, errors: &mut Diagnostics) {
        let name = name(node);
        let first = *self.places.entry(name.clone()).or_insert(self.declared.len());
        if let Some(&(_, first)) = self.declared.get(first) {
            let message = format!("{} is declared twice", quote(&name));
            let error = Diagnostic::new(Code::DuplicateDefinition, span(node), message);
            errors.push(error.with_related(first, "first declared here"));
        }
        self.declared.push((name, span(node)));
    }

    pub fn place(&self, node: &Node) -> Option<usize> {
        self.places.get(&name(node)).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|(name, _)| name.as_str())
    }
}

pub(super) fn undeclared<'n>(
    what: &str,
    node: &Node,
    known: impl Iterator<Item = &'n str>,
    suggester: &mut Suggester,
) -> Box<Diagnostic> {
    let message = format!("there is no {what} {}", quote(&name(node)));
    let error = Diagnostic::new(Code::UndeclaredName, span(node), message);
    Box::new(match suggester.nearest(&name(node), known) {
        Some(meant) => error.suggesting(&spelled(meant)),
        None => error,
    })
}

/// The names of the classes, and of the fields of each.
#[derive(Default)]
pub(super) struct Scope {
    pub classes: Names,
    pub fields: Vec<Names>,
}

/// Reads a file. A failure has the first syntax error, or else the first error of each statement.
pub(crate) fn read(text: &str) -> Result<Problem, Vec<Diagnostic>> {
    let items = syntax::parse(text).map_err(|error| vec![*error])?;
    let (mut problem, mut scope, mut errors) =
        (Problem::default(), Scope::default(), Diagnostics::default());
    let (mut names, mut statements, mut suggester) =
        (Names::default(), Vec::new(), Suggester::default());
    for item in items {
        match item.as_rule() {
            Rule::class => class(&item, &mut problem, &mut scope, &mut errors),
            Rule::formula | Rule::goal => {
                names.declare(&part(&item, Rule::name), &mut errors);
                statements.push(item);
            }
            _ => {}
        }
    }
    if statements.is_empty() && problem.signature.classes.is_empty() {
        let message = "this file has no class and no formula";
        errors.push(Diagnostic::new(Code::EmptyFile, Span::default(), message));
    }
    for item in &statements {
        let mut without = Vec::new();
        for other in parts(item, Rule::name).skip(1) {
            let is_formula = |&place: &usize| statements[place].as_rule() == Rule::formula;
            match names.place(&other) {
                Some(place) if is_formula(&place) => without.push(place),
                Some(_) => {
                    let message = "`without` takes a formula, but this is a goal";
                    errors.push(Diagnostic::new(Code::TypeMismatch, span(&other), message));
                }
                None => errors.push(*undeclared("formula", &other, names.all(), &mut suggester)),
            }
        }
        let formula = Reader::new(&mut problem, &scope, &mut suggester)
            .formula(&part(item, Rule::expression));
        problem.statements.push(Statement {
            name: name(&part(item, Rule::name)),
            formula: formula.map_err(|error| errors.push(*error)).unwrap_or(Formula::TRUE),
            is_goal: item.as_rule() == Rule::goal,
            without,
        });
    }
    if errors.has_errors() { Err(errors.in_file_order()) } else { Ok(problem) }
}

fn class(item: &Node, problem: &mut Problem, scope: &mut Scope, errors: &mut Diagnostics) {
    let own = part(item, Rule::name);
    scope.classes.declare(&own, errors);
    let (mut keys, mut names) = (Names::default(), Names::default());
    parts(item, Rule::name).skip(1).for_each(|key| keys.declare(&key, errors));
    if keys.declared.len() > MOST_KEYS {
        let message = format!("this class has more than the limit of {MOST_KEYS} keys");
        errors.push(Diagnostic::new(Code::LimitExceeded, span(&own), message));
    }
    let (mut fields, mut offsets) = (Vec::new(), Vec::new());
    for field in parts(item, Rule::field) {
        let own = part(&field, Rule::name);
        names.declare(&own, errors);
        let sort = sort(&part(&field, Rule::sort)).map_err(|error| errors.push(*error));
        let (sort, offset) = sort.unwrap_or((Sort::Integer, 0));
        fields.push(Field { name: name(&own), sort });
        offsets.push(offset);
    }
    let keys = Vec::from_iter(keys.all().take(MOST_KEYS));
    problem.signature.add(Class::new(name(&own), &keys, fields));
    problem.offsets.push(offsets);
    scope.fields.push(names);
}

fn sort(node: &Node) -> Read<(Sort, Int)> {
    match parts(node, Rule::limit).map(|it| number(&it)).collect::<Read<Vec<_>>>()?[..] {
        [least, most] if least <= most => Ok((Sort::UpTo(most - least), least)),
        [_, _] => {
            Err(Diagnostic::new(Code::InvalidNumber, span(node), "this range is empty").into())
        }
        _ if node.as_str() == "boolean" => Ok((Sort::Boolean, 0)),
        _ => Ok((Sort::Integer, 0)),
    }
}
