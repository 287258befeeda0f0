//! Reads expressions: applies operator precedence, resolves names and checks sorts.

mod aggregate;

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::Problem;
use super::read::{Scope, undeclared};
use super::syntax::{MOST_NESTING, Node, Read, Rule, name, number, part, parts, span, too_deep};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
use crate::base::suggest::Suggester;
use crate::base::wording::count;
use crate::logic::fol::{
    ClassId, FieldId, Formula, Lookup, Origin, Quantified, Sort, Term, Var, Vars,
};

const NONE: Origin = Origin::NONE;

/// How tightly an operator binds, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Whole,
    Implies,
    Or,
    And,
    Compare,
    Sum,
    Product,
}

fn level(operator: &Node) -> Level {
    match operator.as_rule() {
        Rule::implies => Level::Implies,
        Rule::or => Level::Or,
        Rule::and => Level::And,
        Rule::order => Level::Compare,
        Rule::plus | Rule::minus => Level::Sum,
        Rule::times => Level::Product,
        _ => Level::Whole,
    }
}

enum Typed {
    Formula(Formula),
    Term(Term),
}

struct Spanned(Typed, Span);

impl Spanned {
    fn formula(self) -> Read<Formula> {
        let Typed::Formula(formula) = self.0 else {
            let message = "expected a formula, but this is a number";
            let error = Diagnostic::new(Code::TypeMismatch, self.1, message);
            return Err(error.with_help("compare it with another, as in `… > 0`").into());
        };
        Ok(formula)
    }

    fn term(self) -> Read<Term> {
        let Typed::Term(term) = self.0 else {
            let message = "expected a number, but this is true or false";
            return Err(Diagnostic::new(Code::TypeMismatch, self.1, message).into());
        };
        Ok(term)
    }
}

fn negated(term: Term) -> Term {
    match term {
        Term::Constant(value) => Term::Constant(-value),
        other => Term::Product(vec![Term::Constant(-1), other]),
    }
}

/// Joins operands by the operators between them, which are all of one level.
fn chain(operators: &[Node], operands: Vec<Spanned>) -> Read<Typed> {
    let level = level(&operators[0]);
    if level < Level::Compare {
        let formulas = operands.into_iter().map(Spanned::formula).collect::<Read<Vec<_>>>()?;
        let is_premise = |place| level == Level::Implies && place < operators.len();
        let signed = |(place, it): (usize, Formula)| if is_premise(place) { !it } else { it };
        let parts = formulas.into_iter().enumerate().map(signed);
        let joined = if level == Level::And { Formula::all(parts) } else { Formula::any(parts) };
        return Ok(Typed::Formula(joined));
    }
    let mut terms = operands.into_iter().map(Spanned::term).collect::<Read<Vec<_>>>()?;
    if level == Level::Product {
        return Ok(Typed::Term(Term::Product(terms)));
    } else if level == Level::Sum {
        let signed = |(operator, term): (&Node, _)| {
            if operator.as_rule() == Rule::minus { negated(term) } else { term }
        };
        let rest = terms.split_off(1);
        terms.extend(operators.iter().zip(rest).map(signed));
        return Ok(Typed::Term(Term::Sum(terms)));
    }
    let Ok([left, right]) = <[Term; 2]>::try_from(terms) else {
        let error =
            Diagnostic::new(Code::Syntax, span(&operators[1]), "comparisons cannot be chained");
        return Err(error.with_help("write `a < b and b < c`").into());
    };
    Ok(Typed::Formula(match operators[0].as_str() {
        "<" => left.less(right, NONE),
        "<=" => left.at_most(right, NONE),
        ">" => right.less(left, NONE),
        ">=" => right.at_most(left, NONE),
        "=" => left.equal(right, NONE),
        _ => !left.equal(right, NONE),
    }))
}

type Nodes<'t> = Peekable<Pairs<'t, Rule>>;

/// A variable of the text, whose keys are those of `var` from `start` on.
#[derive(Clone)]
struct Bound {
    name: String,
    class: ClassId,
    var: Var,
    start: usize,
}

/// Reads one statement, and stops at its first error.
pub(super) struct Reader<'r> {
    problem: &'r mut Problem,
    scope: &'r Scope,
    suggester: &'r mut Suggester,
    vars: Vars,
    bound: Vec<Bound>,
    depth: usize,
}

impl<'r> Reader<'r> {
    pub fn new(problem: &'r mut Problem, scope: &'r Scope, suggester: &'r mut Suggester) -> Self {
        Reader { problem, scope, suggester, vars: Vars::default(), bound: Vec::new(), depth: 0 }
    }

    pub fn formula(&mut self, expression: &Node) -> Read<Formula> {
        self.whole(expression)?.formula()
    }

    fn whole(&mut self, expression: &Node) -> Read<Spanned> {
        self.above(Level::Whole, &mut expression.clone().into_inner().peekable())
    }

    /// Reads as far as the operators bind more tightly than `floor`.
    fn above(&mut self, floor: Level, nodes: &mut Nodes) -> Read<Spanned> {
        let first = nodes.next().expect("the grammar demands an operand");
        self.depth += 1;
        if self.depth > MOST_NESTING {
            return Err(too_deep(span(&first)));
        }
        let mut left = self.operand(&first, nodes)?;
        nodes.next_if(|it| it.as_rule() == Rule::close && first.as_rule() == Rule::expression);
        while let Some(own) = nodes.peek().map(level).filter(|&own| own > floor) {
            let (mut place, mut operators, mut operands) = (left.1, Vec::new(), vec![left]);
            while let Some(operator) = nodes.next_if(|it| level(it) == own) {
                let operand = self.above(own, nodes)?;
                place = place.to(operand.1);
                operators.push(operator);
                operands.push(operand);
            }
            left = Spanned(chain(&operators, operands)?, place);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, first: &Node, nodes: &mut Nodes) -> Read<Spanned> {
        let typed = match first.as_rule() {
            Rule::expression => return self.whole(first),
            Rule::not | Rule::minus | Rule::quantifier => return self.prefixed(first, nodes),
            Rule::truth => Typed::Formula(Formula::Constant(first.as_str() == "true")),
            Rule::number => Typed::Term(Term::Constant(number(first)?)),
            Rule::aggregate => Typed::Term(self.aggregate(first)?),
            _ => self.reference(first)?,
        };
        Ok(Spanned(typed, span(first)))
    }

    fn prefixed(&mut self, prefix: &Node, nodes: &mut Nodes) -> Read<Spanned> {
        if prefix.as_rule() != Rule::quantifier {
            let is_not = prefix.as_rule() == Rule::not;
            let inner = self.above(if is_not { Level::And } else { Level::Product }, nodes)?;
            let place = span(prefix).to(inner.1);
            let typed = if is_not {
                Typed::Formula(!inner.formula()?)
            } else {
                Typed::Term(negated(inner.term()?))
            };
            return Ok(Spanned(typed, place));
        }
        let names = Vec::from_iter(parts(prefix, Rule::name));
        let (var, class) = (self.vars.fresh(), self.class(&names[1])?);
        self.bound.push(Bound { name: name(&names[0]), class, var, start: 0 });
        let body = self.above(Level::Whole, nodes)?;
        self.bound.pop();
        let place = span(prefix).to(body.1);
        let quantifier =
            if prefix.as_str().starts_with("exists") { Formula::Exists } else { Formula::Forall };
        let quantified = Quantified { var, class, body: body.formula()?, origin: NONE };
        Ok(Spanned(Typed::Formula(quantifier(quantified.into())), place))
    }

    fn class(&mut self, node: &Node) -> Read<ClassId> {
        let classes = &self.scope.classes;
        let place = classes.place(node).map(ClassId::new);
        place.ok_or_else(|| undeclared("class", node, classes.all(), self.suggester))
    }

    fn reference(&mut self, node: &Node) -> Read<Typed> {
        let (head, member) = (part(node, Rule::name), parts(node, Rule::name).nth(1));
        let Some(keys) = parts(node, Rule::keys).next() else {
            return self.of_variable(&head, member);
        };
        let class = self.class(&head)?;
        let mut key = Vec::new();
        for expression in parts(&keys, Rule::expression) {
            key.push(self.whole(&expression)?.term()?);
        }
        let wanted = self.problem.signature[class].keys.len();
        if key.len() != wanted {
            let message =
                format!("{} has {}, not {}", quote(&name(&head)), count(wanted, "key"), key.len());
            return Err(Diagnostic::new(Code::WrongArity, span(&keys), message).into());
        }
        match member {
            Some(member) => self.field(Lookup { class, key }, &member, &[]),
            None => Ok(Typed::Formula(Formula::Present(Lookup { class, key }, NONE))),
        }
    }

    fn of_variable(&mut self, head: &Node, member: Option<Node>) -> Read<Typed> {
        let written = name(head);
        let misused = |what: &str, help: &str| {
            let message = format!("{} is {what}", quote(&written));
            Box::new(Diagnostic::new(Code::TypeMismatch, span(head), message).with_help(help))
        };
        let Some(&Bound { var, class, start, .. }) =
            self.bound.iter().rfind(|it| it.name == written)
        else {
            let known = self.bound.iter().map(|it| it.name.as_str());
            return Err(match self.scope.classes.place(head) {
                Some(_) => misused("a class", "put the keys of an object after it, in `[` and `]`"),
                None => undeclared("variable", head, known, self.suggester),
            });
        };
        let member = member
            .ok_or_else(|| misused("an object", "put a full stop and a key or a field after it"))?;
        let (keys, wanted) = (&self.problem.signature[class].keys.clone(), name(&member));
        let key = |place: usize| Term::Key(var, (start + place) as u32);
        match keys.iter().position(|it| *it == wanted) {
            Some(place) => Ok(Typed::Term(key(place))),
            None => {
                self.field(Lookup { class, key: (0..keys.len()).map(key).collect() }, &member, keys)
            }
        }
    }

    /// `keys` are the other names that could have stood here.
    fn field(&mut self, lookup: Lookup, member: &Node, keys: &[String]) -> Read<Typed> {
        let (class, fields) = (lookup.class, &self.scope.fields[lookup.class.index()]);
        let Some(place) = fields.place(member) else {
            let what = if keys.is_empty() { "field" } else { "key or field" };
            let known = keys.iter().map(String::as_str).chain(fields.all());
            let mut error = undeclared(what, member, known, self.suggester);
            error.message += &format!(" in {}", quote(&self.problem.signature[class].name));
            return Err(error);
        };
        let (field, offset) = (FieldId::new(place), self.problem.offsets[class.index()][place]);
        Ok(match self.problem.signature[class].fields[place].sort {
            Sort::Boolean => Typed::Formula(Formula::Flag(lookup, field, NONE)),
            _ => Typed::Term(Term::Field(lookup, field) + Term::Constant(offset)),
        })
    }
}
