//! From a tree to a policy: names, types, `LET` and guards.

mod aggregation;
mod subject;
mod terms;

use std::rc::Rc;

use itertools::Itertools;

use super::guard::Guards;
use super::model::*;
use super::signature::Signature;
use super::syntax::{self, Node, Rule, Tree, parts, span};
use super::translate;
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS, quote};
use crate::base::source::Span;
use crate::base::suggest::nearest;
use crate::base::wording::count;
use crate::base::workers::MAX_NESTING;
use crate::logic::fol::{Int, Order};
use subject::{implications, subjects};

/// The most operators once each `LET` and `EQUIV` is written out, which can double their number.
const MOST_OPERATORS: usize = 50_000;

/// What the names mean at one place in a formula.
#[derive(Clone, Default)]
struct Scope<'t> {
    variables: Vec<(&'t str, Term)>,
    definitions: Vec<Rc<Definition<'t>>>,
    /// Set in the body of a `LET`, where no free variables are allowed.
    is_closed: bool,
    depth: usize,
}

struct Definition<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    body: Tree<'t>,
    earlier: Vec<Rc<Definition<'t>>>,
}

struct Resolver<'t> {
    signature: &'t Signature,
    strings: &'t mut Strings,
    /// The name of each variable, where it first stands, and its type once that is known.
    variables: Vec<(&'t str, Span, Option<Type>)>,
    free: Vec<Variable>,
    comparisons: Vec<(Term, Order, Term, Span)>,
    uses: Uses,
    /// Each `tp`, with its argument and where it stands, until an aggregation accounts for it.
    points: Vec<(Term, Span)>,
    /// Each time that the text names a variable.
    mentions: Vec<Variable>,
    operators: usize,
    errors: Vec<Diagnostic>,
}

/// How a formula is meant.
#[derive(Clone, Copy)]
pub(crate) struct Polarity {
    /// Whether it describes a violation, and not what has to hold.
    pub is_negated: bool,
    /// The option that says so.
    pub option: &'static str,
}

pub(crate) fn read_policy(
    name: String,
    text: &str,
    polarity: Polarity,
    signature: &Signature,
    strings: &mut Strings,
) -> Result<Policy, Vec<Diagnostic>> {
    let formula = syntax::parse(Rule::policy, text)?.next().expect("a policy is one formula");
    let (variables, free, comparisons, uses, points, mentions, operators, errors) =
        Default::default();
    let mut resolver = Resolver {
        signature,
        strings,
        variables,
        free,
        comparisons,
        uses,
        points,
        mentions,
        operators,
        errors,
    };
    let (place, tree) = (span(&formula), syntax::tree(&formula));
    let formula = resolver.formula(&tree, &Scope::default());
    let formula = if polarity.is_negated { !formula } else { formula };
    resolver.check_comparisons();
    resolver.refuse_points();
    let free = resolver.free.clone();
    let is_sound_so_far = resolver.errors.is_empty();
    let violation = resolver.exists(free.clone(), !formula.clone());
    if is_sound_so_far && !resolver.errors.is_empty() {
        resolver.advise_negation(&formula, polarity);
    }
    if resolver.errors.is_empty() && translate::size(&violation, &resolver.uses) > MOST_OPERATORS {
        let message = format!(
            "with a copy for each guard that a variable may have, this formula passes the limit of {MOST_OPERATORS} operators"
        );
        resolver.fail(Code::LimitExceeded, place, message, ());
    }
    if !resolver.errors.is_empty() {
        let errors = resolver.errors.into_iter().sorted_by_key(|it| it.span);
        return Err(errors.dedup().take(MAX_ERRORS).collect());
    }
    let subject =
        subjects(&!formula, &free, if polarity.is_negated { 0 } else { implications(&tree) }).map(
            |each| {
                let none =
                    each.into_iter().map(|(variables, body)| !resolver.exists(variables, body));
                !Formula::And(none.collect())
            },
        );
    let bindings = if let Formula::Exists(bindings, _) = &violation { &bindings[..] } else { &[] };
    let named = bindings.iter().filter(|it| !it.name.starts_with('_'));
    let outermost_first =
        named.sorted_by_key(|it| (!resolver.free.contains(&it.variable), it.variable.index()));
    let shown = outermost_first.unique_by(|it| &it.name).map(|it| it.variable).collect();
    Ok(Policy {
        name,
        violation,
        shown,
        subject: subject.filter(|_| resolver.errors.is_empty()),
        types: resolver.variables.iter().map(|it| it.2.unwrap_or(Type::Int)).collect(),
        uses: resolver.uses,
    })
}

impl<'t> Resolver<'t> {
    /// Reports an error and returns `stand_in`, so that reading goes on and finds later errors too.
    fn fail<T>(&mut self, code: Code, span: Span, message: String, stand_in: T) -> T {
        self.errors.push(Diagnostic::new(code, span, message));
        stand_in
    }

    /// Suggests the other polarity if that is guarded, since monitors are often given the violation.
    fn advise_negation(&mut self, formula: &Formula, Polarity { is_negated, option }: Polarity) {
        let mut errors = std::mem::take(&mut self.errors);
        self.exists(self.free.clone(), formula.clone());
        if self.errors.is_empty() {
            let help = match is_negated {
                true => format!("if this formula says what has to hold, leave out `{option}`"),
                false => format!(
                    "a formula has to hold for all values. If this one describes a violation, \
                     use `{option}`, or put `NOT (…)` round it. Temporal operators bind more \
                     loosely than `IMPLIES`, so brackets may also be missing"
                ),
            };
            errors = errors.into_iter().map(|error| error.with_help(&help)).collect();
        }
        self.errors = errors;
    }

    /// Adds to the count of operators, and reports an error once a limit is passed.
    fn is_within_limits(&mut self, more: usize, scope: &Scope, node: &Node) -> bool {
        self.operators += more;
        let is_within = self.operators <= MOST_OPERATORS && scope.depth <= MAX_NESTING;
        if !is_within && self.errors.iter().all(|error| error.code != Code::LimitExceeded) {
            let message = format!(
                "written out, this formula passes the limit of {MAX_NESTING} levels or {MOST_OPERATORS} operators"
            );
            self.fail(Code::LimitExceeded, span(node), message, ());
        }
        is_within
    }

    fn fresh(&mut self, name: &Node<'t>) -> Variable {
        self.variables.push((name.as_str(), span(name), None));
        Variable::new(self.variables.len() - 1)
    }

    fn formula(&mut self, tree: &Tree<'t>, outer: &Scope<'t>) -> Formula {
        let (Tree::Operand(node) | Tree::Prefix(node, _) | Tree::Infix(node, _)) = tree;
        if !self.is_within_limits(1, outer, node) {
            return Formula::TRUE;
        }
        let scope = Scope { depth: outer.depth + 1, ..outer.clone() };
        match tree {
            Tree::Operand(node) => match node.as_rule() {
                Rule::truth => Formula::TRUE,
                Rule::falsity => !Formula::TRUE,
                Rule::comparison => self.comparison(node, &scope),
                _ => self.predicate(node, &scope),
            },
            Tree::Prefix(operator, operand) if operator.as_rule() == Rule::aggregation => {
                self.aggregation(operator, operand, &scope)
            }
            Tree::Prefix(operator, operand) => self.prefix(operator, operand, scope),
            Tree::Infix(operator, operands) => {
                let interval = self.interval(operator);
                let mut operand = |place: usize| self.formula(&operands[place], &scope);
                let all = 0..operands.len();
                match operator.as_rule() {
                    Rule::and => Formula::And(all.map(operand).collect()),
                    Rule::or => !Formula::And(all.map(|place| !operand(place)).collect()),
                    Rule::implies => operand(0).implies(operand(1)),
                    Rule::equiv | Rule::iff => {
                        operand(0).implies(operand(1)).and(operand(1).implies(operand(0)))
                    }
                    Rule::since => {
                        Formula::Reach(Direction::Past, interval, Box::new([0, 1].map(operand)))
                    }
                    _ => Formula::Reach(Direction::Future, interval, Box::new([0, 1].map(operand))),
                }
            }
        }
    }

    fn prefix(&mut self, operator: &Node<'t>, operand: &Tree<'t>, mut scope: Scope<'t>) -> Formula {
        let (rule, interval, mut bound) = (operator.as_rule(), self.interval(operator), Vec::new());
        if rule == Rule::define {
            self.define(operator, &mut scope);
        } else {
            for name in parts(operator, Rule::name) {
                bound.push(self.fresh(&name));
                scope.variables.push((name.as_str(), Term::Variable(bound[bound.len() - 1])));
            }
        }
        let operand = self.formula(operand, &scope);
        let sometime =
            |direction, it| Formula::Reach(direction, interval, Box::new([Formula::TRUE, it]));
        match rule {
            Rule::not => !operand,
            Rule::exists => self.exists(bound, operand),
            Rule::forall => !self.exists(bound, !operand),
            Rule::previous => Formula::Adjacent(Direction::Past, interval, Box::new(operand)),
            Rule::next => Formula::Adjacent(Direction::Future, interval, Box::new(operand)),
            Rule::once => sometime(Direction::Past, operand),
            Rule::eventually => sometime(Direction::Future, operand),
            Rule::past_always => !sometime(Direction::Past, !operand),
            Rule::always => !sometime(Direction::Future, !operand),
            _ => operand,
        }
    }

    fn define(&mut self, operator: &Node<'t>, scope: &mut Scope<'t>) {
        let names = parts(operator, Rule::name).collect_vec();
        let body = parts(operator, Rule::formula).next().expect("a `LET` has a body");
        let definition = Rc::new(Definition {
            name: names[0].as_str(),
            parameters: names[1..].iter().map(Node::as_str).collect(),
            body: syntax::tree(&body),
            earlier: scope.definitions.clone(),
        });
        if !definition.parameters.iter().all_unique() {
            let message = "two of its parameters have one name".to_owned();
            self.fail(Code::DuplicateDefinition, span(&names[0]), message, ());
        }
        // Its errors count even if it is never used.
        let arguments = names[1..].iter().map(|name| Term::Variable(self.fresh(name))).collect();
        self.expand(&definition, arguments, scope.depth);
        scope.definitions.push(definition);
    }

    fn expand(
        &mut self,
        definition: &Definition<'t>,
        arguments: Vec<Term>,
        depth: usize,
    ) -> Formula {
        let variables = definition.parameters.iter().copied().zip(arguments).collect();
        let scope =
            Scope { variables, definitions: definition.earlier.clone(), is_closed: true, depth };
        self.formula(&definition.body, &scope)
    }

    fn exists(&mut self, mut open: Vec<Variable>, mut body: Formula) -> Formula {
        // Directly nested variables are bound together, so that either may guard the other.
        if let Formula::Exists(inner, inner_body) = body {
            open.extend(inner.iter().map(|binding| binding.variable));
            body = *inner_body;
        }
        let bindings = self.bindings(open, &body);
        if bindings.is_empty() { body } else { Formula::Exists(bindings, Box::new(body)) }
    }

    /// Finds a guard for each of these variables that the body mentions.
    fn bindings(&mut self, mut open: Vec<Variable>, body: &Formula) -> Vec<Binding> {
        open.retain(|&variable| body.mentions(variable));
        let mut bindings = Vec::new();
        while let Some((variable, sources)) = Guards::next(body, &open) {
            let name = self.variables[variable.index()].0.to_owned();
            bindings.push(Binding { variable, name, sources });
            open.retain(|&other| other != variable);
        }
        // A formula with another error may have lost its guard to a stand-in.
        if self.errors.iter().all(|error| error.code == Code::UnguardedVariable) {
            for (name, place, _) in open.iter().map(|variable| self.variables[variable.index()]) {
                let message = format!("no predicate guards the variable {}", quote(name));
                self.errors.push(Diagnostic::new(Code::UnguardedVariable, place, message).with_help(format!(
                    "take it from an event: `event({name}) IMPLIES …` if it is free or under `FORALL`, \
                     and `event({name}) AND …` under `EXISTS`. Temporal operators bind more loosely \
                     than `IMPLIES`, so brackets may be missing"
                )));
            }
        }
        bindings
    }

    fn interval(&mut self, operator: &Node) -> Interval {
        let Some(node) = parts(operator, Rule::interval).next() else { return Interval::default() };
        let seconds = |text: &str| {
            let unit =
                [('m', 60), ('h', 3600), ('d', 86_400)].into_iter().find(|it| text.ends_with(it.0));
            let number = text.trim_end_matches(['s', 'm', 'h', 'd']).parse::<i64>().ok()?;
            number.checked_mul(unit.map_or(1, |it| it.1)).map(Int::from)
        };
        let Some(ends) =
            parts(&node, Rule::duration).map(|it| seconds(it.as_str())).collect::<Option<Vec<_>>>()
        else {
            let message = "this time is too large".to_owned();
            return self.fail(Code::LimitExceeded, span(&node), message, Interval::default());
        };
        if ends.get(1).is_some_and(|&to| to < ends[0]) {
            let message = "this interval ends before it starts".to_owned();
            self.fail(Code::InvalidDuration, span(&node), message, ());
        }
        let [is_open_below, is_open_above] =
            [node.as_str().starts_with('('), node.as_str().ends_with(')')].map(Int::from);
        Interval { from: ends[0] + is_open_below, to: ends.get(1).map(|to| to - is_open_above) }
    }

    fn predicate(&mut self, node: &Node<'t>, scope: &Scope<'t>) -> Formula {
        let name = parts(node, Rule::name).next().expect("a predicate has a name");
        let (nodes, mut wildcards) = (parts(node, Rule::term).collect_vec(), Vec::new());
        // As in MonPoly, an argument `_name` is bound here like `_`, but is one value throughout.
        let mut within = scope.clone();
        let lone = nodes.iter().map(lone_word).collect_vec();
        let named = lone
            .iter()
            .flatten()
            .filter(|it| it.as_rule() == Rule::name && it.as_str().starts_with('_'));
        for name in named.unique_by(|it| it.as_str()) {
            wildcards.push(self.fresh(name));
            within.variables.push((name.as_str(), Term::Variable(wildcards[wildcards.len() - 1])));
        }
        let argument = |(node, lone): (&Node<'t>, &Option<Node<'t>>)| match lone {
            Some(only) if only.as_rule() == Rule::wildcard => {
                wildcards.push(self.fresh(only));
                Term::Variable(wildcards[wildcards.len() - 1])
            }
            _ => self.term(node, &within),
        };
        let arguments = nodes.iter().zip(&lone).map(argument).collect_vec();
        let definition = scope.definitions.iter().rfind(|it| it.name == name.as_str());
        let declared = self.signature.find(name.as_str());
        let clocks = match name.as_str() {
            "ts" => &[Clock::Stamp][..],
            "tp" => &[Clock::Point],
            "tpts" => &[Clock::Point, Clock::Stamp],
            _ => &[],
        };
        let arity =
            definition.map(|it| it.parameters.len()).or(declared.map(|it| it.1.arguments.len()));
        let arity = arity.or(Some(clocks.len()).filter(|&it| it > 0));
        let atom = match (definition, declared, arity) {
            (_, _, Some(arity)) if arity != arguments.len() => {
                let (name, wanted) = (quote(name.as_str()), count(arity, "argument"));
                let message = format!("{name} takes {wanted}, not {}", arguments.len());
                self.fail(Code::WrongArity, span(node), message, Formula::TRUE)
            }
            (Some(definition), ..) => self.expand(definition, arguments, scope.depth),
            (None, Some((id, predicate)), _) => {
                for ((argument, node), &wanted) in
                    arguments.iter().zip(&nodes).zip(&predicate.arguments)
                {
                    if wanted != Type::Float {
                        self.require(argument, wanted, span(node));
                    } else if lone_word(node).is_none_or(|it| it.as_rule() != Rule::wildcard) {
                        let help = "write `_` for it, or count in a smaller unit, such as cents";
                        self.errors.push(syntax::unsupported((syntax::FLOATS.0, help), span(node)));
                    }
                }
                Formula::Predicate(id, arguments)
            }
            (None, None, Some(_)) => {
                let each = arguments
                    .into_iter()
                    .zip(clocks)
                    .map(|(it, &clock)| self.clock(it, clock, node));
                each.reduce(Formula::and).unwrap_or(Formula::TRUE)
            }
            (None, None, None) => self.undeclared(&name),
        };
        self.exists(wildcards, atom)
    }

    fn undeclared(&mut self, name: &Node) -> Formula {
        let message = format!("the signature has no predicate {}", quote(name.as_str()));
        let error = Diagnostic::new(Code::UndeclaredName, span(name), message);
        let near =
            nearest(name.as_str(), self.signature.predicates.iter().map(|it| it.name.as_str()));
        self.errors.push(near.map_or(error.clone(), |near| error.suggesting(near)));
        Formula::TRUE
    }
}

/// The name or `_` that a term consists of, but for brackets.
fn lone_word<'t>(term: &Node<'t>) -> Option<Node<'t>> {
    let wrappers = [Rule::term, Rule::product, Rule::factor, Rule::open, Rule::close];
    let is_word = |it: &Node| !wrappers.contains(&it.as_rule());
    term.clone().into_inner().flatten().filter(is_word).exactly_one().ok()
}
